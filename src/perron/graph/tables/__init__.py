"""A graph in a SQL engine, for portable steps."""
