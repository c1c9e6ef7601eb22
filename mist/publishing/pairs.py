"""Write each notebook's `.ipynb` from its percent-format `.py`, with no outputs."""

from pathlib import Path

import jupytext
import nbformat

from mist.storage import atomic


def ipynb_of(source: Path) -> str:
    """The text of the paired notebook. It is the same on every run, so that it diffs cleanly."""
    notebook = jupytext.read(source)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata.pop("lines_to_next_cell", None)
        if "solution" in cell.metadata.get("tags", []):
            prompts = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide it"}
            cell.metadata["mystnb"] = prompts
    return nbformat.writes(notebook) + "\n"


if __name__ == "__main__":
    for path in sorted(Path("notebooks").glob("*.py")):
        with atomic(path.with_suffix(".ipynb")) as partial:
            partial.write_text(ipynb_of(path), encoding="utf-8")
