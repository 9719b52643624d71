"""Formulas: their rings, their arithmetic, and their powers, maxima and whole parts."""
