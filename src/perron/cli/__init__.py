"""The command line. Nothing here imports an engine until a command runs."""
