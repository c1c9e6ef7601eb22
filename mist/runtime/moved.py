"""Modules that a release offered at another path. Each stays importable there."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "mist.auto": "mist.recipe.estimator",
    "mist.checkpoints": "mist.experiments.texts.checkpoints",
    "mist.devices": "mist.runtime.devices",
    "mist.downloads": "mist.runtime.downloads",
    "mist.experiments.recipes": "mist.experiments.texts.recipes",
    "mist.graph": "mist.recipe.graph",
    "mist.lexicon": "mist.recipe.lexicon",
    "mist.loading": "mist.runtime.loading",
    "mist.packing": "mist.fast.packing",
    "mist.progress": "mist.runtime.progress",
    "mist.storage": "mist.runtime.storage",
    "mist.substitution": "mist.fast.substitution",
    "mist.transformer": "mist.fast.transformer",
}


class OldPaths(MetaPathFinder, Loader):
    """Answers the import of an old path with the very module that is at the new one."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
