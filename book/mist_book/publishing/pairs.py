"""Write each notebook's `.ipynb` from its percent-format `.py`, with no outputs."""

import sys
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from mist.errors import InputError
from mist.figures import MARK
from mist.runtime.storage import atomic
from mist_book.publishing.repository import Repository

_FOLDED = {"solution", "hide-input", "remove-input"}


def sources(root: Path) -> dict[str, Path]:
    """Each notebook's source, by the notebook's name.

    Jupyter imports from a notebook's folder first. So a source that has a library's name ends in
    `.nb.py`, which no import finds.
    """
    return {_paired(path).stem: path for path in sorted((root / "notebooks").glob("*.py"))}


def _paired(source: Path) -> Path:
    return source.with_suffix("").with_suffix(".ipynb")


def _for_readers(notebook: NotebookNode) -> str:
    """The notebook's text, without the cell that serves only the lessons' decks.

    It is the same on every run, so that it diffs cleanly.
    """
    cells = [cell for cell in notebook.cells if "slides" not in cell.metadata.get("tags", [])]
    return nbformat.writes(NotebookNode(notebook, cells=cells)) + "\n"


def _notebook_of(source: Path, repository: Repository) -> NotebookNode:
    notebook = jupytext.read(source)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    install = nbformat.v4.new_code_cell(repository.colab_cell(), metadata={"tags": ["remove-cell"]})
    notebook.cells.insert(1, install)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata.pop("lines_to_next_cell", None)
        cell.source = cell.source.strip("\n")  # In a .py, ruff puts blank lines before a function.
        tags = set(cell.metadata.get("tags", []))
        if "solution" in tags:
            prompts = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide it"}
            cell.metadata |= {"mystnb": prompts, "collapsed": True}
            # JupyterLab shows a folded cell's first line, which must not give the answer away.
            cell.source = f"{MARK}\n{cell.source}"
        if tags & _FOLDED or cell is install:
            # Tags fold a cell only in the book. Jupyter reads this entry.
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def notebooks_of(root: Path) -> dict[Path, NotebookNode]:
    """Each `.ipynb` file's path, with the notebook that its source gives."""
    repository = Repository.of(root)
    return {_paired(source): _notebook_of(source, repository) for source in sources(root).values()}


def stale(notebooks: dict[Path, NotebookNode]) -> dict[Path, str]:
    """The files that are absent or out of date, each with the text that it should hold."""
    texts = {path: _for_readers(notebook) for path, notebook in notebooks.items()}
    return {
        path: text
        for path, text in texts.items()
        if not path.exists() or path.read_text("utf-8") != text
    }


if __name__ == "__main__":
    try:
        due = stale(notebooks_of(Path.cwd()))
    except InputError as error:
        sys.exit(str(error))
    for path, text in due.items():
        with atomic(path) as partial:
            partial.write_text(text, encoding="utf-8")
    print(f"Notebooks written: {len(due)}")
