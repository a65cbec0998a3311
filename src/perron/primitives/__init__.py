"""What algorithms share: the sum along edges, searches, and workers to share sources among."""
