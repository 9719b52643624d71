"""Symbolic runs of a claim: the shapes that cover its domain, and the proof for each."""
