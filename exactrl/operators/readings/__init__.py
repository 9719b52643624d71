"""What terms mean on a given MDP: values, laws, laws in unknowns, and counts of atoms."""
