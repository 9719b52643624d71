"""Results meet NumPy, and formulas meet other spellings of themselves."""

import numpy as np
import sympy

import exactrl as rl


def test_numpy_reads_the_values_of_a_result_and_not_its_keys():
    values = rl.value(rl.MDP({0: [(1, 1, 5)], 1: [(1, None, 3)]}, "1/2"))

    assert np.array(values, float).tolist() == [6.5, 3]
    assert np.max(values) == sympy.Rational(13, 2)


def test_atoms_that_mix_symbols_and_radicals_merge():
    scaled = rl.empirical([0, 1]) * rl.gamma
    first, second = scaled * sympy.sqrt(2) * sympy.sqrt(3), scaled * "sqrt(24)/2"

    assert first == second
    assert len(rl.mixture([(0.5, first), (0.5, second)])) == 2
