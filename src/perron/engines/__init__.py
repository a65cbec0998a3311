"""Where work runs. No engine knows an algorithm by name."""
