"""Work that is not a graph algorithm."""
