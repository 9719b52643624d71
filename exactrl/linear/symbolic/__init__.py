"""Systems with symbols or irrational numbers."""
