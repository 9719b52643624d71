"""The rules on polynomials, by which a branch of a claim's proof is divided or closed."""
