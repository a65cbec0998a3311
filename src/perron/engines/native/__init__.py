"""What compiled kernels need: a decorator, a few CPU instructions, threads and memory."""
