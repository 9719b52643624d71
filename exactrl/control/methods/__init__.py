"""The ways to solve a control problem: with a discount, with a horizon, or with neither."""
