"""Finding the sign of a number, and asking an observer where that depends on symbols."""
