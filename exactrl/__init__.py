"""Exact reinforcement-learning theory."""
