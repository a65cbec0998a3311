"""What a graph in tables gains on Spark: placement, blocks and a quicker load."""
