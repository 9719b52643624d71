"""Spelling values as Python, with a copy of the user's own code."""

import ast
import functools
import inspect
import io
import pickle
import sys
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl import numbers
from exactrl.numbers import Exact, expression_of, quoted, read_number
from proofs.claims import relations
from proofs.claims.verdicts import ClaimError
from proofs.search.scripts import stand_ins
from proofs.search.scripts.sources import Definition, class_source, function_source, is_installed

_CACHED = type(functools.cache(len))
_SHORT_BITS = 64


class Writer:
    """Turns values into expressions, and collects what must come before them."""

    def __init__(self) -> None:
        self.imports = {"import exactrl as rl"}
        self.definitions: list[str] = []
        self._bound: dict[str, object] = {"rl": rl}

    def literal(self, x: Any, is_argument: bool = False) -> str:
        """Return an expression for a value. An argument is built where `rl.number` is exact."""
        inner = functools.partial(self.literal, is_argument=is_argument)
        if type(x) is int and x.bit_length() > _SHORT_BITS:
            return hex(x)  # Python refuses very long decimal numerals.
        if x is None or type(x) in (bool, int, str):
            return repr(x)
        if type(x) is float:
            return f"float({str(x)!r})"
        if type(x) is Fraction:
            parts = ", ".join(map(self.literal, x.as_integer_ratio()))
            return f"{self.literal(Fraction)}({parts})"
        if type(x) is Exact and is_argument:
            return f"rl.number({self._number(x)})"
        if isinstance(x, Exact):
            return f"{self.literal(type(x))}({self.literal(read_number)}({self._number(x)}))"
        if isinstance(x, sympy.Expr) and not x.free_symbols:
            return self._expression(x)
        if type(x) is dict:
            entries = (f"{self.literal(k)}: {inner(v)}" for k, v in x.items())
            return f"{{{', '.join(entries)}}}"
        if type(x) in (list, tuple):
            listed = ", ".join(map(inner, x))
            return f"[{listed}]" if type(x) is list else f"({listed}{',' * (len(x) == 1)})"
        return self._object(x)

    def _object(self, x: Any) -> str:
        if isinstance(x, rl.MDP) and not x.has_draws:
            return self._model(x)
        if type(x) is rl.Distribution:
            pairs = (f"({self._number(z)}, {self._number(p)})" for z, p in x.items())
            return f"rl.Distribution([{', '.join(pairs)}])"
        if isinstance(x, functools.partial):
            named = (f"{name}={self.literal(value)}" for name, value in x.keywords.items())
            arguments = ", ".join([*map(self.literal, [x.func, *x.args]), *named])
            return f"{self.literal(functools.partial)}({arguments})"
        for name in rl.__all__:
            if getattr(rl, name) is x:
                return f"rl.{name}"
        if isinstance(x, ModuleType) or hasattr(x, "__qualname__"):
            return self._bind(x.__name__ if x.__name__.isidentifier() else "function", x)
        if hasattr(x, "as_claim"):
            return self.literal(x.as_claim().function)
        return self.opaque(x)

    def opaque(self, value: object) -> str:
        """Return a pickle. The user's functions and classes in it are defined in the script."""
        own: list[object] = []

        class Pickler(pickle.Pickler):
            def persistent_id(self, x: object) -> int | None:
                if not _is_own_code(x):
                    return None
                own.append(x)
                return len(own) - 1

        try:
            Pickler(data := io.BytesIO()).dump(value)
        except Exception as error:
            raise ClaimError(
                f"a script cannot spell {quoted(value)}, which the claim uses: {error}"
            ) from None
        load = self.literal(stand_ins.unpickled) if own else f"{self.literal(pickle)}.loads"
        return f"{load}({', '.join([repr(data.getvalue()), *map(self.literal, own)])})"

    def _number(self, x: Any) -> str:
        """Return what the library reads as this number."""
        x = expression_of(x.scalar) if isinstance(x, Exact) else x
        if not x.is_Rational:
            return self.literal(x)
        return (
            str(x.p) if x.q == 1 and x.p.bit_length() <= _SHORT_BITS else repr(str(fmpq(x.p, x.q)))
        )

    def _expression(self, x: sympy.Expr) -> str:
        tree, module = ast.parse(sympy.srepr(x), mode="eval"), self.literal(sympy)
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                node.id = f"{module}.{node.id}"
        return ast.unparse(tree)

    def _model(self, mdp: rl.MDP) -> str:
        number, name = self._number, self.literal

        def outcomes(x: Any, a: Any) -> str:
            rows = mdp.outcomes(x, a)
            return ", ".join(f"({number(p)}, {name(y)}, {number(r)})" for p, y, r in rows)

        def actions(x: Any) -> str:
            return ", ".join(f"{name(a)}: [{outcomes(x, a)}]" for a in mdp.actions(x))

        table = ", ".join(f"{name(x)}: {{{actions(x)}}}" for x in mdp.states)
        start = ", ".join(f"{name(x)}: {number(p)}" for x, p in mdp.start.items())
        return f"rl.MDP({{{table}}}, gamma={number(mdp.gamma)}, start={{{start}}})"

    def _bind(self, name: str, value: Any) -> str:
        """Define the value under this name, or under another if the name is taken."""
        if getattr(value, "__module__", None) == relations.__name__:
            value = getattr(stand_ins, getattr(value, "__name__", ""), value)
        while not _is_same(self._bound.get(name, value), value):
            name += "_"
        if name in self._bound:
            return name
        self._bound[name] = value
        home, own = (str(getattr(value, key, "")) for key in ("__module__", "__name__"))
        alias = "" if own == name else f" as {name}"
        if isinstance(value, ModuleType):
            self.imports.add(f"import {own}{alias}")
        elif _is_own_code(value):
            self.definitions.append(self._copy(name, value))
        elif own and getattr(sys.modules.get(home), own, None) is value:
            is_exported = getattr(numbers, own, None) is value
            self.imports.add(
                f"from {numbers.__name__ if is_exported else home} import {own}{alias}"
            )
        else:
            spelled = self.opaque if hasattr(value, "__qualname__") else self.literal
            self.definitions.append(f"{name} = {spelled(value)}")
        return name

    def _copy(self, name: str, code: Any) -> str:
        """A method becomes a function, and what it reads from its owner become outside names."""
        if isinstance(code, _CACHED):
            cache = self.literal(functools.cache)
            return f"{self._copy(name, code.__wrapped__)}\n{name} = {cache}({name})"
        if isinstance(code, type):
            self.imports.add("from __future__ import annotations")
            kind, outside = class_source(code)
            kind.name = name
            return self._renamed(kind, outside)
        function = getattr(code, "__func__", code)
        node, outside = function_source(function)
        if inspect.ismethod(code):
            outside[node.args.args.pop(0).arg] = code.__self__
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        if isinstance(node, ast.FunctionDef):
            node.name, node.decorator_list = name, []
        text = self._renamed(node, outside)
        lines = [f"{name} = {text}" if isinstance(node, ast.Lambda) else text]
        for defaults in ("__defaults__", "__kwdefaults__"):
            if given := getattr(function, defaults):
                lines.append(f"{name}.{defaults} = {self.literal(given)}")
        return "\n".join(lines)

    def _renamed(self, definition: Definition, outside: dict[str, Any]) -> str:
        """Return the text of a definition, with each outside name defined ahead of it."""
        parts = list(ast.walk(definition))
        local = {x.id for x in parts if isinstance(x, ast.Name)} - outside.keys()
        local |= {x.arg for x in parts if isinstance(x, ast.arg)}

        def bind(name: str, value: object) -> str:
            while name in local:
                name += "_"
            return self._bind(name, value)

        def resolved(node: ast.AST) -> object:
            if isinstance(node, ast.Attribute) and _is_taken_apart(held := resolved(node.value)):
                return getattr(held, node.attr, None)
            return outside.get(node.id) if isinstance(node, ast.Name) else None

        class Renaming(ast.NodeTransformer):
            def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
                held = resolved(node.value)
                if _is_taken_apart(held) and hasattr(held, node.attr):
                    return ast.Name(bind(node.attr, getattr(held, node.attr)), node.ctx)
                return self.generic_visit(node)

            def visit_Name(self, node: ast.Name) -> ast.AST:
                is_outside = node.id in outside
                return ast.Name(bind(node.id, outside[node.id]), node.ctx) if is_outside else node

        return ast.unparse(Renaming().visit(definition))


def _is_same(a: object, b: object) -> bool:
    return a is b or (inspect.ismethod(a) and a == b)


def _is_own_code(x: object) -> bool:
    is_code = isinstance(x, FunctionType | _CACHED | type) or inspect.ismethod(x)
    return is_code and not is_installed(str(x.__module__))


def _is_taken_apart(x: object) -> bool:
    """Return whether the attributes of a module or an object are to be defined one by one."""
    return not is_installed(x.__name__ if isinstance(x, ModuleType) else type(x).__module__)
