"""Seeded synthetic input of a chosen size."""
