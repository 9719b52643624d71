"""Each layer imports only from those above it."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = {
    "exactrl": [
        "numbers",
        "linear",
        "distributions",
        "metrics",
        "mdp",
        "control",
        "operators",
        "learning",
        "returns",
        "stochastic",
        "formats",
        "notebook",
        "plot",
        "cli",
    ],
    "proofs": [
        "claims",
        "kernel",
        "search",
        "provers",
        "statements",
        "catalog",
        "exercises",
        "cli",
    ],
}
ORDER = [f"{package}.{layer}" for package, layers in LAYERS.items() for layer in layers]


def imports_in(package):
    for path in (ROOT / package.replace(".", "/")).rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        yield from (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))


def imported_by(layer):
    for node in imports_in(layer):
        is_from = isinstance(node, ast.ImportFrom)
        for name in [node.module] if is_from else [alias.name for alias in node.names]:
            yield ".".join(name.split(".")[:2])


@pytest.mark.parametrize("layer", ORDER)
def test_a_layer_imports_nothing_from_below(layer):
    imports = set(imported_by(layer))

    assert imports
    assert imports.isdisjoint([*ORDER[ORDER.index(layer) + 1 :], "proofs"])


def test_proofs_uses_only_the_names_that_exactrl_lists():
    unlisted = [
        f"{node.module}.{alias.name}"
        for node in imports_in("proofs")
        if isinstance(node, ast.ImportFrom) and node.module.startswith("exactrl")
        for alias in node.names
        if alias.name not in getattr(import_module(node.module), "__all__", ())
        and f"{node.module}.{alias.name}" not in ORDER
    ]

    assert unlisted == []
