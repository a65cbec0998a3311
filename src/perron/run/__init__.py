"""The one loop that times, stops and records an algorithm; its result; the writers."""
