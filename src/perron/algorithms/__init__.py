"""One folder for each algorithm: its function, its Numba kernel and its portable SQL steps."""
