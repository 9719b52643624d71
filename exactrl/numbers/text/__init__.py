"""The one grammar for numbers, formulas and collections of them. Text is parsed, and never run."""

from exactrl.numbers.text.evaluation import Evaluation, parse, plain_rational
from exactrl.numbers.text.grammar import Collection, Entry, collection, syntax_tree
from exactrl.numbers.text.notation import plain, spellings

__all__ = [
    "Collection",
    "Entry",
    "Evaluation",
    "collection",
    "parse",
    "plain",
    "plain_rational",
    "spellings",
    "syntax_tree",
]
