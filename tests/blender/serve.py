"""Answers tests/cli/blender_process.py. The files of this folder run only in a Python with bpy."""

import ctypes
import importlib
import os
import pickle
import sys
import traceback

answers = os.fdopen(os.dup(1), "wb")
log = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
os.dup2(log, 1)
os.dup2(log, 2)

while sys.stdin.buffer.peek(1):
    function, arguments, keywords = pickle.load(sys.stdin.buffer)
    try:
        module, name = function.split(".")
        answer = getattr(importlib.import_module(module), name)(*arguments, **keywords), None
    except Exception:
        answer = None, traceback.format_exc()
    sys.stdout.flush()
    ctypes.CDLL(None).fflush(None)
    pickle.dump(answer, answers)
    answers.flush()
os._exit(0)
