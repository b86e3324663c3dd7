"""Has the kernel hold the libraries to a confinement too, since they open files by themselves."""

import ctypes
import os
import struct
import sys

# Landlock's system calls, which have the same numbers on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
READ_FILE, PATH_BENEATH, NO_NEW_PRIVILEGES = 1 << 2, 1, 38

SYSTEM = (
    "/usr /lib /lib64 /nix/store /etc/ld.so.cache /dev/null /dev/urandom /proc/cpuinfo "
    "/proc/meminfo /sys/devices/system /sys/fs/cgroup"
)


def read_only_from(folder: str) -> None:
    """And from where programs are installed. It has no effect on a kernel without Landlock."""
    libc = ctypes.CDLL(None)
    access = struct.pack("=Q", READ_FILE)
    ruleset = libc.syscall(CREATE_RULESET, access, ctypes.c_size_t(len(access)), 0)
    if ruleset < 0:
        return
    program = os.path.dirname(os.path.realpath("/proc/self/exe"))
    libraries = (os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    for path in (folder, program, *libraries, *sys.path[1:], *SYSTEM.split()):
        if os.path.exists(path):
            allowed = os.open(path, os.O_PATH)
            libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, access + struct.pack("=i", allowed), 0)
            os.close(allowed)
    libc.prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
