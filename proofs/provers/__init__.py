"""Untrusted provers: they look for what the kernel accepts, and for witnesses."""
