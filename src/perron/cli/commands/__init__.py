"""One module for each command or family of commands; each has a `register(app)`."""
