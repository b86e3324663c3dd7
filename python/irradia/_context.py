"""A context of the library, with its errors and warnings, for one thread at a time."""

import ctypes
import json
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from _irradia_command import importer_pythons

from ._library import OK, OUT_OF_MEMORY, Handle, WarningFunction, c_text, ir

T = TypeVar("T")

# So many contexts keep their threads and their denoiser's memory while they are idle.
MOST_WARM = 4


class Error(Exception):
    """Bad input, a wrong name, type or range, or a failed read or write."""


class SceneWarning(UserWarning):
    """Something was approximated or ignored."""


class Context:
    def __init__(self, options: Mapping[str, object] = {}) -> None:
        address = ir.ir_context_create()
        if not address:
            raise MemoryError
        self._warnings: list[bytes] = []
        # Python code in a callback could swallow a KeyboardInterrupt, so this one has none: it is
        # list.insert, with the end of the list as its user data.
        on_warning = WarningFunction(self._warnings.insert)
        self.handle = Handle(address, ir.ir_context_destroy, on_warning)
        ir.ir_on_warning(self.handle, on_warning, sys.maxsize)
        self._lock: threading.Lock | None = threading.Lock()
        self._options: dict[str, object] = {"threads": 0, "python": importer_pythons()}
        self._options |= {k: v for k, v in options.items() if v is not None}
        for name in self._options:
            self._set_option(name)
        _contexts.add(self)

    def _set_option(self, name: str) -> None:
        value = self._options[name]
        words = str(value).lower() if isinstance(value, bool) else str(value)
        words = os.fspath(value) if isinstance(value, os.PathLike) else words
        self.check(ir.ir_context_set(self.handle, c_text(name), c_text(words)))

    def check(self, status: int) -> None:
        if status != OK:
            message = ir.ir_error(self.handle).decode(errors="replace")
            raise MemoryError(message) if status == OUT_OF_MEMORY else Error(message)

    def make(self, create: Any, destroy: Any, source: Handle) -> Handle:
        address = ctypes.c_void_p()
        self.check(create(source, ctypes.byref(address)))
        return Handle(address.value or 0, destroy, self.handle)

    def json(self, function: Any, *arguments: object) -> Any:
        text = ctypes.c_char_p()
        self.check(function(*arguments, ctypes.byref(text)))
        return json.loads(text.value or b"")

    def locked(self, work: Callable[[], T]) -> T:
        """Does the work once no other thread is using the context."""
        if not self._lock:
            raise Error("another thread was using the scene as this process forked; load it again")
        with self._lock:
            return work()

    def use(self, work: Callable[[], T]) -> T:
        """The same, on the user's own thread, which then gets the warnings."""
        try:
            return self.locked(work)
        finally:
            self.give_warnings()

    def warn(self, message: str) -> None:
        self._warnings.append(message.encode())

    def give_warnings(self) -> None:
        while True:
            try:
                message = self._warnings.pop(0)
            except IndexError:
                return
            warnings.warn(message.decode(errors="replace"), SceneWarning, _caller_stack_level())

    def trim(self) -> None:
        """Frees its memory on a GPU, unless it is at work."""
        if self._lock and self._lock.acquire(blocking=False):
            try:
                ir.ir_context_trim(self.handle)
            finally:
                self._lock.release()

    def keep_warm(self) -> None:
        """Notes that threads are about to start, and stops those of contexts long unused."""
        with _warm_lock:
            _warm.pop(self, None)
            _warm[self] = None
            for other in list(_warm)[:-MOST_WARM]:
                if other._lock and other._lock.acquire(blocking=False):
                    try:
                        other._set_option("threads")  # They start again when they are needed.
                        del _warm[other]
                    finally:
                        other._lock.release()


def lend_context(borrower: object, options: Mapping[str, object]) -> Context:
    """A context for as long as the borrower lives.

    The last that was given back is kept, since its tables take longer than a small render to fill.
    """
    key = repr((sorted(options.items()), importer_pythons()))
    context = _spare.pop(key, None)
    if not context or not context._lock:
        context = Context(options)
    context._warnings.clear()
    if "confine" not in options:  # Its path may come to mean another folder.
        weakref.finalize(borrower, _give_back, key, context)
    return context


def _give_back(key: str, context: Context) -> None:
    context.trim()
    _spare.clear()
    _spare[key] = context


def _caller_stack_level() -> int:
    """The stack level of the nearest code outside this package, as seen by the caller."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


def _after_fork() -> None:
    global _warm_lock
    _warm_lock = threading.RLock()
    for context in _contexts:
        if context._lock and context._lock.locked():  # Its work was cut off, and will never end.
            context._lock = None


_contexts: weakref.WeakSet[Context] = weakref.WeakSet()
_warm: weakref.WeakKeyDictionary[Context, None] = weakref.WeakKeyDictionary()  # Newest last.
_warm_lock = threading.RLock()
_spare: dict[str, Context] = {}
os.register_at_fork(after_in_child=_after_fork)
