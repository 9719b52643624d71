"""Distances between a return and another law, which may be a return too."""
