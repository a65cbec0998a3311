"""Raw data to a graph folder."""
