"""Rigorous bounds on a return, and their refinement to a given width."""
