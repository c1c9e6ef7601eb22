import ast
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest

from mist.experiments import records
from mist.experiments.plans import plans
from mist.publishing.pairs import ipynb_of
from mist.publishing.repository import Repository
from mist.settings import PAPER_MODEL

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "notebooks").glob("*.py"))
MAP = (ROOT / "book/map.md").read_text("utf-8")
TRAINING = [
    "main_results",
    "lambda_ablation",
    "eta_sweep",
    "augmenter_grid",
    "sccl_baselines",
    "training_cost",
    "beyond",
]


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


def run(name, folder, **parameters):
    """Execute as plain papermill does, and return the text of all outputs."""
    done = papermill.execute_notebook(
        ROOT / "notebooks" / f"{name}.ipynb", folder / "out.ipynb", parameters, progress_bar=False
    )
    shown = [output.get("data", {}) for cell in done.cells for output in cell.get("outputs", [])]
    return "\n".join(data.get("text/markdown") or data.get("text/plain", "") for data in shown)


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_agrees_with_its_source_and_checks_its_parameters(source):
    paired = ipynb_of(source, Repository.of(ROOT))
    assert source.with_suffix(".ipynb").read_text("utf-8") == paired, "run: make notebooks"
    cells = nbformat.read(source.with_suffix(".ipynb"), 4).cells
    [place] = [i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])]
    for assignment in ast.parse(cells[place].source).body:
        ast.literal_eval(assignment.value)
    assert (
        "check_parameters(" in next(c for c in cells[place + 1 :] if c.cell_type == "code").source
    )
    assert re.search(rf"notebooks/{source.stem}\b", (ROOT / "_toc.yml").read_text())
    exercises = sum(cell.source.count("**Exercise ") for cell in cells)
    solutions = sum("solution" in cell.metadata.get("tags", []) for cell in cells)
    assert exercises == solutions >= (0 if source.stem == "index" else 2)


def test_the_map_names_each_item_of_the_papers_with_a_command_that_its_notebook_takes():
    rows = re.findall(r"\| (.+) \| .+/(\w+).ipynb\) \| `papermill (.+)` \|", MAP)
    assert len(rows) == MAP.count("`papermill") > 10
    for _, page, command in rows:
        notebook, _, *options = command.split()
        assert notebook == f"notebooks/{page}.ipynb"
        assert set(options[1::3]) <= set(papermill.inspect_notebook(ROOT / notebook))
    assert {f"Table {n}" for n in range(1, 6)} <= set(re.findall(r"Table \d", MAP))


def test_the_paper_settings_page_trains_all_layers_in_the_smoke_profile(sample, tmp_path):
    shown = run("paper_settings", tmp_path, dataset="sample", profile="smoke", seeds=1)
    assert len(re.findall(r"Profile `smoke`. Runs: 1", shown)) == 4
    assert re.search(r"The exact run ends at ACC \d", shown)


@pytest.mark.parametrize("profile", ["laptop", "paper"])
def test_the_exact_run_has_the_papers_encoder_and_settings_under_either_profile(profile):
    default = papermill.inspect_notebook(ROOT / "notebooks/paper_settings.ipynb")["model"]
    assert default["default"] == f'"{PAPER_MODEL}"'
    [(_, _, exact)] = plans(profile)["exact"].runs(profile)
    assert exact.settings.model == PAPER_MODEL
    assert exact.settings.changed() == {"weights": "code", "backend": "authors", "revision": 2}


@pytest.mark.parametrize("name", TRAINING)
def test_a_notebook_trains_one_dataset_in_the_smoke_profile(
    name, data_dir, shared_cache, tmp_path, monkeypatch
):
    monkeypatch.setenv("MIST_CACHE", str(shared_cache))
    shown = run(name, tmp_path, dataset="tweet", profile="smoke", seeds=1)
    assert re.search(r"Profile `smoke`. Runs: [1-9]", shown)
    assert not re.search("Runs with no record|Runs that stopped", shown)
    assert not [
        path for path in records.results_dir().rglob("*.json") if path.parent.name != "datasets"
    ]


def test_a_lesson_runs_in_its_own_folder_as_in_jupyter(sample, tmp_path, monkeypatch):
    monkeypatch.delenv("MIST_QUIET", raising=False)
    folder = ROOT / "notebooks"
    notebook = nbformat.read(folder / "quickstart.ipynb", 4)
    slow = "import time\nfor _ in mist.progress.progress(range(6), 'Slow'): time.sleep(0.5)"
    probe = f"import sys; print([m for m in {[s.stem for s in SOURCES]} if m in sys.modules])"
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


@pytest.mark.parametrize("name", ["main_results", "beyond"])
def test_a_results_notebook_takes_a_labelled_file(name, sample, tmp_path):
    rows = [
        f"{text};{label}" for text, label in zip(sample.texts[:60], sample.labels, strict=False)
    ]
    path = tmp_path / "my $posts$.csv"
    path.write_text("\n".join(["text;topic", *(r for r in rows if r.count(";") == 1)]), "utf-8")
    shown = run(name, tmp_path, dataset=str(path), profile="smoke", seeds=1)
    assert re.search(r"file-my-posts- +\d+\.\d", shown)


@pytest.mark.parametrize(
    ("parameters", "valid"),
    [
        ({"datset": "tweet"}, "Did you mean 'dataset'.*profile, seeds"),
        ({"dataset": "twitter"}, "agnews, searchsnippets"),
        ({"profile": "lptop"}, "paper, laptop, smoke"),
    ],
)
def test_a_mistyped_parameter_fails_in_the_first_cell(tmp_path, parameters, valid):
    with pytest.raises(papermill.PapermillExecutionError, match=valid) as error:
        run("main_results", tmp_path, **parameters)
    assert "check_parameters(" in error.value.source
    assert len(error.value.traceback) == 1


def test_the_method_imports_none_of_the_tools():
    modules = [path.stem for path in (ROOT / "mist").glob("[a-z]*.py") if path.stem != "cli"]
    script = f"import sys, {', '.join(f'mist.{name}' for name in modules)}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert {
        name.split(".")[1] for name in loaded.stdout.split() if name.startswith("mist.")
    } == set(modules)
