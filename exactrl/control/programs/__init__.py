"""The linear programs of an MDP, and the occupancies that solve the dual."""
