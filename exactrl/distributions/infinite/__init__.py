"""Laws with infinite support. Each is a sum of `terms`: shifted copies of a few `shapes`."""

from exactrl.distributions.infinite.law import InfiniteLaw, law_of, terms_of

__all__ = ["InfiniteLaw", "law_of", "terms_of"]
