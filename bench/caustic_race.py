#!/usr/bin/env python3
"""Races Irradia's caustics against LuxCore, Cycles and Mitsuba 3. See docs/performance.md."""

import sys

from peers import install

if __name__ == "__main__":
    install.enter(install.MITSUBA)  # Which has NumPy and Pillow too.
    from caustics.race import main

    sys.exit(main())
