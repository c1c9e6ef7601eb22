"""Imports point one way, also those inside functions."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "mist"
# A module may import its own layer and those before it. "" is all that is not named.
LAYERS = [
    {"errors"},
    {"runtime"},
    {"__init__", "methods", "settings"},
    {"fast"},
    {"inputs"},
    {"", "recipe"},
    {"categorical"},
    {"files"},
    {"experiments"},
    {"figures"},
    {"publishing"},
    {"commands"},
    {"cli", "__main__"},
]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


def imports_of(module):
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                found.add(inner if inner in MODULES else node.module)
    return {name for name in found if name.split(".")[0] == "mist"}


GRAPH = {module: imports_of(module) for module in MODULES}


def layer_of(module):
    part = [*module.split("."), "__init__"][1]
    named = any(part in layer for layer in LAYERS)
    return next(i for i, layer in enumerate(LAYERS) if (part if named else "") in layer)


def test_no_module_imports_a_later_layer():
    assert [(a, b) for a in GRAPH for b in GRAPH[a] if layer_of(b) > layer_of(a)] == []


def test_there_is_no_circle():
    order = list(TopologicalSorter(GRAPH).static_order())  # which raises on one, and names it
    assert sorted(order) == sorted(MODULES)  # so no old path is used either
