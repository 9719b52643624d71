"""Finding the source of a function or a class, and the outside names that it uses."""

import __future__

import ast
import dis
import inspect
import sys
import textwrap
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from proofs.claims.verdicts import ClaimError

Definition = ast.FunctionDef | ast.Lambda | ast.ClassDef


def is_installed(module: str) -> bool:
    """Return whether a script may import the module. The user's own code is copied instead."""
    package = module.partition(".")[0]
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    is_library = package in ("exactrl", *sys.stdlib_module_names) or "site-packages" in path
    return is_library and package not in ("proofs", "__main__")


def function_source(function: FunctionType) -> tuple[ast.FunctionDef | ast.Lambda, dict[str, Any]]:
    """Return a function's definition, and the values of the names that it does not set."""
    node = _syntax_of(function)
    for part in ast.walk(node):  # Annotations may name what the script does not import.
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
    outside = _globals_of(function.__code__, function.__globals__) | _closure_of(function)
    return node, outside | _taken_imports(node, function.__globals__)


def class_source(kind: type) -> tuple[ast.ClassDef, dict[str, Any]]:
    """As `function_source`. Annotations stay, since they may declare fields, but as text."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(kind)))
    except (OSError, SyntaxError, TypeError):
        raise _without_source(kind.__name__) from None
    [node] = tree.body
    assert isinstance(node, ast.ClassDef)
    code = compile(tree, "<class>", "exec", __future__.annotations.compiler_flag)
    scope = vars(sys.modules[kind.__module__])
    outside = {k: x for k, x in _globals_of(code, scope).items() if not k.startswith("__")}
    for method in vars(kind).values():
        if isinstance(method, FunctionType) and method.__code__.co_filename == scope.get(
            "__file__"
        ):
            outside |= _closure_of(method)
    return node, outside | _taken_imports(node, scope)


def _closure_of(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def _globals_of(code: CodeType, scope: dict[str, Any]) -> dict[str, Any]:
    return {name: scope[name] for name in _global_names(code) if name in scope}


def _global_names(code: CodeType) -> Iterator[str]:
    steps = dis.get_instructions(code)
    yield from (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)


def _taken_imports(tree: Definition, scope: dict[str, Any]) -> dict[str, Any]:
    """Remove the inner imports that a script could not make, and return what they import."""
    imported: dict[str, Any] = {}

    class Removing(ast.NodeTransformer):
        def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
            is_from = isinstance(node, ast.ImportFrom)
            modules = (
                [getattr(node, "module", "") or ""] if is_from else [x.name for x in node.names]
            )
            if all(is_installed(module) or module not in sys.modules for module in modules):
                return node
            exec(ast.unparse(node), {"__package__": scope.get("__package__")}, imported)
            return ast.Pass()

        visit_ImportFrom = visit_Import

    Removing().visit(tree)
    return imported


def _without_source(name: str) -> ClaimError:
    return ClaimError(f"a script needs the source of {name}, and it has none")


def _syntax_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """Find the innermost definition that starts on the function's line and holds all its code."""
    code = function.__code__
    try:
        tree = ast.parse("".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        raise _without_source(function.__name__) from None
    places = [(line, start) for line, _, start, end in code.co_positions() if line and end]
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(x.lineno for x in [node, *getattr(node, "decorator_list", ())])
        == code.co_firstlineno
        and (isinstance(node, ast.FunctionDef) or all(_holds(node, place) for place in places))
    ]
    if not found:
        raise ClaimError(f"the file of {function.__name__} has changed since it was run")
    return found[-1]


def _holds(node: ast.Lambda, place: tuple[Any, Any]) -> bool:
    return (node.lineno, node.col_offset) <= place < (node.end_lineno, node.end_col_offset)
