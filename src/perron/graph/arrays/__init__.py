"""A graph in this process's memory, for kernels."""
