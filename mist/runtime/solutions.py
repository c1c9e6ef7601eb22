"""How a running cell knows that it is an exercise's solution: a kernel sees no tags."""

import sys

MARK = "# A solution"  # the cell's first line, which is all that JupyterLab shows of a folded cell


def in_solution() -> bool:
    """Whether the cell that IPython is running starts with the mark."""
    cells = getattr(sys.modules["__main__"], "In", [""])
    return cells[-1].startswith(MARK)
