"""Names are imported on first use, in whatever order a user reaches them."""

import subprocess
import sys
from importlib import import_module

import click
import pytest


def printed(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("package", ["exactrl", "proofs"])
def test_help_imports_no_mathematics(package):
    text = printed(
        f"import sys; from {package}.cli import main; main(['--help'], standalone_mode=False)\n"
        "print({'numpy', 'sympy', 'flint'} & set(sys.modules))"
    )

    assert "Commands:" in text
    assert text.endswith("set()\n")


@pytest.mark.parametrize("package", ["exactrl", "proofs"])
def test_every_listed_name_and_command_exists(package):
    module, group = import_module(package), import_module(f"{package}.cli").main

    assert all(hasattr(module, name) for name in module.__all__)
    assert all(
        group.resolve_command(click.Context(group), [name])[1].params for name in group.commands
    )


def test_the_function_returns_outlives_the_import_of_its_subpackage():
    code = "import exactrl.returns.law, exactrl as rl; print(callable(rl.returns))"

    assert printed(code) == "True\n"


def test_layouts_need_no_import_of_their_own():
    text = printed(
        "import exactrl as rl; print(rl.dirac(0)._repr_latex_())\n"
        "import proofs; print(proofs.modulus(rl.bellman, rl.cramer)._repr_latex_())"
    )

    assert text.count("displaystyle") == 2


def test_the_first_claim_of_a_process_is_proved_like_any_other():
    code = "from proofs import *; print(claim(x=reals())(lambda x: ge(x * x, 0)).check(60).status)"

    assert printed(code) == "proved\n"
