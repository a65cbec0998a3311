"""Offline HTML pages, and the verdict on repeated runs."""
