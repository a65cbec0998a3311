"""Questions put to a property graph: messages, Pregel programs, motifs and paths."""
