import ast
import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [("device", {"glyphwire_training", "glyphwire_tools", "torch", "scipy"}), ("training", {"glyphwire_tools"})],
)
def test_imports_go_one_way(folder, forbidden):
    nodes = [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert names and not {name.split(".")[0] for name in names} & forbidden


def test_only_training_needs_torch():
    program = (
        "import importlib, sys; from glyphwire_tools.cli import COMMANDS\n"
        "for name in COMMANDS: importlib.import_module('glyphwire_tools.commands.' + name)\n"
        "assert not {'torch', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
