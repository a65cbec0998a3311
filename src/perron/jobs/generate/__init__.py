"""Seeded synthetic input of a chosen size."""

from perron.jobs.generate.graph import generate_graph

__all__ = ["generate_graph"]
