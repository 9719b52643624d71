"""Untrusted search for counterexamples. Exact arithmetic confirms each one."""
