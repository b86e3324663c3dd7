#!/usr/bin/env python3
"""Measures what photons cost, as ratios of CPU time. See docs/performance.md."""

import sys

from peers import install

if __name__ == "__main__":
    install.enter(install.MITSUBA)  # Which has NumPy and Pillow too.
    from caustics.cost import main

    sys.exit(main())
