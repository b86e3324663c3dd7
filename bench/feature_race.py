#!/usr/bin/env python3
"""Races single features against Cycles. docs/performance.md has the method."""

import sys

from peers import install

if __name__ == "__main__":
    install.enter(install.MITSUBA)  # Which has NumPy and Pillow too.
    from features.harness.main import main

    sys.exit(main())
