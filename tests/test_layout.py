import ast
import subprocess
import sys
from graphlib import TopologicalSorter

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


LAYERS = "errors geometry reading system bundles detect recognize layout fields sight reader presentations".split()
LAYERS += "sources till updates service preview".split()


def _device_imports():
    package = ROOT / "device"
    for path in (package / "glyphwire").rglob("*.py"):
        if path.name != "__init__.py":
            own = ".".join(path.relative_to(package).with_suffix("").parts)
            nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
            names = {
                name for node in nodes for each in node.names for name in (node.module, f"{node.module}.{each.name}")
            }
            yield own, {name for name in names if name.startswith("glyphwire.")}


def test_a_device_folder_imports_only_from_those_before_it():
    def layer(module):
        return LAYERS.index(module.split(".")[1])

    assert not [(own, name) for own, names in _device_imports() for name in names if layer(name) > layer(own)]


def test_the_device_package_has_no_import_circle():
    graph = dict(_device_imports())
    assert set(graph) <= set(TopologicalSorter(graph).static_order())
