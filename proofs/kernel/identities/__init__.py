"""Identities between matrices, for every number of states."""
