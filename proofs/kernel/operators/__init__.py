"""The rules on operators' terms: moduli, equality, fixed points and unrolling."""
