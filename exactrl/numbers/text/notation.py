"""Respelling Unicode and LaTeX in the few signs that the grammar knows."""

import re
import unicodedata
from collections import deque

from exactrl.errors import NumberError

MOST_NESTING = 50
TOO_DEEP = f"brackets may be nested {MOST_NESTING} deep"

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθκλμνξπρστφχψω"
}
_LETTERS = {name: letter for letter, name in _GREEK.items()}
_GREEK_BEFORE_BRACKET = re.compile(rf"(?<![A-Za-z_])(?:{'|'.join(_LETTERS)})(?=\s*\()")
_SIGNS = str.maketrans(
    dict(zip("−–×·⋅∗÷\N{FRACTION SLASH}\N{DIVISION SLASH}", "--****///", strict=True))
    | {"⩽": "<=", "⩾": ">=", "\N{LATIN SMALL LETTER GAMMA}": "γ"}
    | {"≤": "<=", "≥": ">=", "≠": "!=", "‖": "||", "∞": " inf ", "\N{ZERO WIDTH SPACE}": ""}
    | {"\N{PRIME}": "'", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | {"\N{MICRO SIGN}": "μ", "\N{GREEK LUNATE EPSILON SYMBOL}": "ε"}
)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵖᵏʲᵐᶜᵃ]+")
_SUBSCRIPTS = re.compile("[₀-₉ₚₓₖ]+")
# Word processors give italic letters of their own, and some keyboards give wide signs.
_STYLED = re.compile("[\U0001d400-\U0001d7ff\uff01-\uff5e]+")
_FRACTIONS = re.compile("([0-9] *)?([¼-¾⅐-⅞])")
_MIXED = "a whole number before a fraction may mean a sum or a product; add a + or a *"

# In Python's and TOML's quotes, \frac and \times lose their first letter to an escape.
_ESCAPED = re.compile(
    "\f(?=rac)|\t(?=imes|frac|ext)|\r(?=ight|vert)|\a(?=lpha)|\v(?=arepsilon)|\x08(?=oxed|eta)"
)
_ESCAPES = dict(zip("\f\t\r\a\v\b", "ftravb", strict=True))
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S|\s+", re.DOTALL)
_FUNCTIONS = ("exp", "log", "ln", "max", "min", "sup")
_FONTS = ("text", "mathrm", "mathbb", "mathcal", "mathbf", "mathit", "operatorname", "boxed")
_SPACING = "left right big Big bigl bigr Bigl Bigr quad displaystyle , ; : ! ( ) [ ]"
_COMMANDS = (
    _LETTERS
    | dict.fromkeys([*_SPACING.split(), " "], " ")
    | dict.fromkeys(["vert", "lvert", "rvert", "mid"], "|")
    | dict.fromkeys(["|", "Vert", "lVert", "rVert"], "||")
    | {"cdot": "*", "times": "*", "div": "/", "infty": "∞", "varepsilon": "ε", "prime": "'"}
    | {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "{": "{", "}": "}"}
    | {"Pr": " Pr", "ell": " l", "in": "∈", "sim": "~", "leqslant": "≤", "geqslant": "≥"}
)


def spellings(name: str) -> set[str]:
    """Return the names that mean the same symbol: a Greek letter and its English name."""
    return {name, _GREEK.get(name, name), _LETTERS.get(name, name)}


def plain(text: str) -> str:
    r"""Return the text without LaTeX, superscripts, or other spellings of the operators.

    Examples:
        >>> plain(r"\frac{\gamma^{n}}{2} − x²")
        '((γ^(n))/(2)) - x^(2)'
    """
    text = text.replace("**", "^")
    if "\\" in text or "{" in text or "$" in text or not text.isprintable():
        text = _ESCAPED.sub(lambda found: "\\" + _ESCAPES[found[0]], text)
        text = _Latex(text).until(None, 0)
    if not text.isascii():
        text = _STYLED.sub(lambda run: _ordinary(run[0]), text)
        text = _SUPERSCRIPTS.sub(lambda run: f"^({_ordinary(run[0])})", text)
        text = _SUBSCRIPTS.sub(lambda run: f"_{_ordinary(run[0])}", text)
        text = _FRACTIONS.sub(_fraction, text).translate(_SIGNS)
    # A Greek name before a bracket multiplies it: gamma(1 - gamma).
    return _GREEK_BEFORE_BRACKET.sub(lambda name: _LETTERS[name[0]], text)


def _ordinary(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _fraction(found: re.Match[str]) -> str:
    if found[1]:
        raise NumberError(_MIXED)
    return "(" + _ordinary(found[2]).replace("\N{FRACTION SLASH}", "/") + ")"


class _Latex:
    """Braces that LaTeX reads as an argument become brackets. Any others are a collection's."""

    def __init__(self, text: str) -> None:
        self._tokens = deque(_TOKEN.findall(text))

    def until(self, closing: str | None, depth: int) -> str:
        pieces = [""]
        while self._tokens and self._tokens[0] != closing:
            piece = self._piece(depth)
            if piece.isspace() and pieces[-1].isspace():
                continue
            before = "".join(pieces[-3:]).rstrip()
            if re.fullmatch(r"\(\(\d+\)/\(\d+\)\)", piece) and re.search(r"(?<![_^])\d$", before):
                raise NumberError(_MIXED)
            pieces.append(piece)
        if closing:
            if not self._tokens:
                raise NumberError(f"a closing {closing} is missing")
            self._tokens.popleft()
        return "".join(pieces)

    def _next_is(self, token: str) -> bool:
        """Take this token if it comes next, but for spaces."""
        is_spaced = bool(self._tokens) and self._tokens[0].isspace()
        if len(self._tokens) <= is_spaced or self._tokens[is_spaced] != token:
            return False
        for _ in range(is_spaced + 1):
            self._tokens.popleft()
        return True

    def _argument(self, depth: int) -> str:
        if self._next_is("{"):
            return self.until("}", depth + 1)
        if self._tokens and self._tokens[0].isspace():
            self._tokens.popleft()
        if not self._tokens:
            raise NumberError("it ends too soon")
        return self._piece(depth + 1)

    def _piece(self, depth: int) -> str:
        if depth > MOST_NESTING:
            raise NumberError(TOO_DEEP)
        token = self._tokens.popleft()
        if token == "{":
            return "{" + self.until("}", depth + 1) + "}"
        if token in "^_" and self._next_is("{"):
            script = self.until("}", depth + 1).strip()
            if script == "'":
                return script
            is_suffix = token == "_" and re.fullmatch("[0-9]+|[A-Za-z]+", script)
            return f"_{script} " if is_suffix else f"{token}({script})"
        if token == "^" and self._next_is(r"\prime"):
            return "'"
        if token[0] == "\\":
            return self._command(token[1:], depth)
        return " " if token == "$" else token

    def _command(self, name: str, depth: int) -> str:
        if name in ("frac", "dfrac", "tfrac"):
            return f"(({self._argument(depth)})/({self._argument(depth)}))"
        if name == "sqrt":
            index = self.until("]", depth + 1) if self._next_is("[") else "2"
            return f"(({self._argument(depth)})^(1/({index})))"
        if name in _FONTS:
            return " " + self._argument(depth)
        if name in _FUNCTIONS:
            for opening, closing in (("{", "}"), (r"\{", r"\}")):
                if self._next_is(opening):
                    return f" {name}({self.until(closing, depth + 1)})"
            return f" {name}"
        if name not in _COMMANDS:
            raise NumberError(f"the LaTeX command \\{name[:20]} is not known")
        return _COMMANDS[name]
