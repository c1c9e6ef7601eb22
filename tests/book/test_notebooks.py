import ast
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest

from mist.errors import InputError
from mist.experiments import records
from mist.publishing.build import build
from mist.publishing.pairs import ipynb_of

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "notebooks").glob("*.py"))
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
    assert source.with_suffix(".ipynb").read_text("utf-8") == ipynb_of(source), (
        "run: make notebooks"
    )
    cells = nbformat.read(source.with_suffix(".ipynb"), 4).cells
    [place] = [i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])]
    for assignment in ast.parse(cells[place].source).body:
        ast.literal_eval(assignment.value)
    assert (
        "check_parameters(" in next(c for c in cells[place + 1 :] if c.cell_type == "code").source
    )
    assert f"notebooks/{source.stem}\n" in (ROOT / "_toc.yml").read_text()


@pytest.mark.parametrize("name", TRAINING)
def test_a_notebook_trains_one_dataset_in_the_smoke_profile(
    name, data_dir, shared_cache, tmp_path, monkeypatch
):
    monkeypatch.setenv("MIST_CACHE", str(shared_cache))
    shown = run(name, tmp_path, dataset="tweet", profile="smoke", seeds=1)
    assert re.search(r"Profile `smoke`. Runs: [1-9]", shown)
    assert "runs have no record" not in shown
    assert not [
        path for path in records.results_dir().rglob("*.json") if path.parent.name != "datasets"
    ]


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


def test_a_build_follows_its_records_and_modules_and_fails_with_its_notebook(tmp_path, monkeypatch):
    for folder in ("book/static", "notebooks"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "book/index.md").write_text("# Front\n")
    (tmp_path / "_config.yml").write_text((ROOT / "_config.yml").read_text())
    (tmp_path / "_toc.yml").write_text(
        "format: jb-book\nroot: index\nchapters:\n- file: notebooks/page\n"
    )
    code = "import module, json; print(module.WORD, json.load(open('record.json')))"
    (source := tmp_path / "notebooks/page.py").write_text(
        f"# %% [markdown]\n# # Page\n\n# %%\n{code}\n"
    )
    source.with_suffix(".ipynb").write_text(ipynb_of(source))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for word, score in (("first", 11.5), ("second", 22.5)):
        (tmp_path / "module.py").write_text(f"WORD = {word!r}")
        (tmp_path / "record.json").write_text(str(score))
        assert f"{word} {score}" in (build(tmp_path).parent / "notebooks/page.html").read_text()
    for broken in ("1 / 0", "WORD = 1; import warnings; warnings.warn('mind')"):
        (tmp_path / "module.py").write_text(broken)
        with pytest.raises(InputError, match="notebook page failed"):
            build(tmp_path)
        assert not (tmp_path / "_build/html").exists()


def test_the_method_imports_none_of_the_tools():
    modules = [path.stem for path in (ROOT / "mist").glob("[a-z]*.py") if path.stem != "cli"]
    script = f"import sys, {', '.join(f'mist.{name}' for name in modules)}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert {
        name.split(".")[1] for name in loaded.stdout.split() if name.startswith("mist.")
    } == set(modules)
