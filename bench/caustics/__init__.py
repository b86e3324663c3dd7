"""The benchmarks of caustics: a race against other renderers, and the cost of photons."""
