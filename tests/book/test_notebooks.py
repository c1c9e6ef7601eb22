import ast

import nbformat
import pytest
import yaml
from chapters import ROOT

from mist.errors import InputError
from mist_book.publishing.pairs import notebooks_of, sources, stale

SOURCES = sources(ROOT)


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def test_the_notebooks_agree_with_their_sources():
    assert list(stale(notebooks_of(ROOT))) == [], "run: make notebooks"


@pytest.mark.parametrize("name", SOURCES)
def test_a_notebook_has_a_solution_for_each_exercise(name):
    cells = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
    exercises = sum(cell.source.count("**Exercise ") for cell in cells)
    assert exercises == sum(tagged(cell, "solution") for cell in cells)


@pytest.mark.parametrize("name", SOURCES)
def test_a_notebook_takes_each_of_its_parameters_and_refuses_a_misspelt_one(name):
    cells = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
    [place] = [i for i, cell in enumerate(cells) if tagged(cell, "parameters")]
    defaults = cells[place].source
    opening = next(cell for cell in cells[place + 1 :] if cell.cell_type == "code").source
    for assignment in ast.parse(defaults).body:
        ast.literal_eval(assignment.value)  # All that papermill can show and replace.

    # Only the imports and the check run, after a cell such as papermill injects.
    body = ast.parse(opening).body
    end = next(i for i, node in enumerate(body) if "check_parameters(" in ast.unparse(node))
    checking = defaults + "\n" + ast.unparse(ast.Module(body[: end + 1], []))
    exec(checking, {"In": [f"# Parameters\n{defaults}"]})
    with pytest.raises(InputError, match="dataest"):
        exec(checking, {"In": ["# Parameters\ndataest = 'tweet'"]})


def test_the_contents_list_every_page_once_and_no_other():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    listed = [chapter["file"] for part in toc["parts"] for chapter in part["chapters"]]
    pages = [f"notebooks/{name}" for name in SOURCES if name != toc["root"]]
    pages += [f"book/{path.stem}" for path in (ROOT / "book").glob("*.md")]
    assert sorted(listed) == sorted(pages)
