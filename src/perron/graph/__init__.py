"""A graph, cleaned and counted once: as arrays for kernels, or as tables for SQL steps."""
