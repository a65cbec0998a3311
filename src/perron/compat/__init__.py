"""Perron beside NetworkX. Every `import networkx` loads this package, so it imports nothing."""
