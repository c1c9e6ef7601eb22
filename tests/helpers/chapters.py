"""Run a chapter as a reader would."""

from pathlib import Path

import papermill

ROOT = Path(__file__).parents[2]


def run(name, folder, **parameters):
    """Execute as plain papermill does, and return the text of all outputs."""
    done = papermill.execute_notebook(
        ROOT / "notebooks" / f"{name}.ipynb", folder / "out.ipynb", parameters, progress_bar=False
    )
    shown = [output.get("data", {}) for cell in done.cells for output in cell.get("outputs", [])]
    return "\n".join(data.get("text/markdown") or data.get("text/plain", "") for data in shown)
