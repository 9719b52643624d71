"""The trusted part of the prover. It searches for nothing, and calls no solver."""
