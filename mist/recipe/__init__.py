"""Our own method, `auto`, which trains nothing."""

from mist.recipe.steps import Recipe, fit, partition
