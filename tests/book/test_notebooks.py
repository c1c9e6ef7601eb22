import ast
import re

import nbformat
import papermill
import pytest
from chapters import ROOT

from mist.publishing.pairs import ipynb_of, sources
from mist.publishing.repository import Repository

SOURCES = sources(ROOT)
MAP = (ROOT / "book/map.md").read_text("utf-8")


@pytest.mark.parametrize("name", SOURCES)
def test_a_notebook_agrees_with_its_source_and_checks_its_parameters(name):
    path = ROOT / "notebooks" / f"{name}.ipynb"
    paired = ipynb_of(SOURCES[name], Repository.of(ROOT))
    assert path.read_text("utf-8") == paired, "run: make notebooks"
    cells = nbformat.read(path, 4).cells
    [place] = [i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])]
    for assignment in ast.parse(cells[place].source).body:
        ast.literal_eval(assignment.value)
    assert (
        "check_parameters(" in next(c for c in cells[place + 1 :] if c.cell_type == "code").source
    )
    assert re.search(rf"notebooks/{name}\b", (ROOT / "_toc.yml").read_text())
    exercises = sum(cell.source.count("**Exercise ") for cell in cells)
    solutions = sum("solution" in cell.metadata.get("tags", []) for cell in cells)
    assert exercises == solutions >= (0 if name == "index" else 2)


def test_the_map_names_each_item_of_the_papers_with_a_command_that_its_notebook_takes():
    rows = re.findall(r"\| (.+) \| .+/(\w+).ipynb\) \| `papermill (.+)` \|", MAP)
    assert len(rows) == MAP.count("`papermill") > 10
    for _, page, command in rows:
        notebook, _, *options = command.split()
        assert notebook == f"notebooks/{page}.ipynb"
        assert set(options[1::3]) <= set(papermill.inspect_notebook(ROOT / notebook))
    assert {f"Table {n}" for n in range(1, 6)} <= set(re.findall(r"Table \d", MAP))


def test_a_lesson_runs_in_its_own_folder_as_in_jupyter(sample, tmp_path, monkeypatch):
    monkeypatch.delenv("MIST_QUIET", raising=False)
    folder = ROOT / "notebooks"
    notebook = nbformat.read(folder / "quickstart.ipynb", 4)
    slow = "import time\nfor _ in mist.progress.progress(range(6), 'Slow'): time.sleep(0.5)"
    probe = f"import sys; print([m for m in {list(SOURCES)} if m in sys.modules])"
    notebook.cells += map(nbformat.v4.new_code_cell, (slow, probe))
    nbformat.write(notebook, tmp_path / "in.ipynb")
    *cells, slow, probe = papermill.execute_notebook(
        tmp_path / "in.ipynb", None, {"profile": "smoke"}, progress_bar=False, cwd=folder
    ).cells
    assert probe.outputs[0].text == "[]\n"  # No chapter was taken for a library.
    assert [output.data for output in slow.outputs] == [{}]  # A bar came, and has gone.
    for cell in cells:
        for data in (output.data for output in cell.get("outputs", []) if output.data):
            shown = data.get("text/html") or data["text/markdown"]
            assert shown.startswith("<details>") == ("solution" in cell.metadata.tags)
