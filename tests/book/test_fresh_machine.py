"""Machines with empty caches: one whose GPU's driver is too old, and a node with two cards."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import hub
import nbformat
import pytest
import yaml
from chapters import ROOT

from mist.experiments import records
from mist.settings import PAPER_MODEL, SMALL_MODEL

WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/book.yml").read_text())
STEPS = {step.get("name"): step for job in WORKFLOW["jobs"].values() for step in job["steps"]}
ADDRESS = "https://github.com/ada/notes"
CHAPTER = """\
# %% [markdown]
# # A live chapter

# %% tags=["parameters", "live"]
device = "auto"

# %%
from mist.encoder import embed

print("Shape", embed(["a lost card"], device=device).shape)
"""
TABLE = """\
# %% [markdown]
# # Table 1

# %%
from mist.experiments.runs import training_job

print("MIST has", training_job("sample", "paper", "mist").load()["curve"][-1]["kmeans"]["acc"])
"""


@pytest.fixture
def run(tiny, tmp_path):
    """Runs shell commands on that machine. Its hub serves a tiny encoder as the usual one."""
    path = [ROOT / "tests/helpers/old_driver", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    with hub.serve({SMALL_MODEL: tiny()}) as address:
        machine = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "CUDA_"))}
        machine |= {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub")}
        machine |= {"HF_HUB_DISABLE_TELEMETRY": "1"}
        machine["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, path)))

        def shell(script, folder, **more):
            command = ["bash", "-e", "-c", script]
            done = subprocess.run(
                command, cwd=folder, env=machine | more, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            return done

        yield shell


def small_book(root):
    """A repository with the book's own machinery, one chapter, and the two pages with an address."""
    shutil.copytree(ROOT / "book/static", root / "book/static")
    shutil.copytree(ROOT / ".github", root / ".github")
    for name in ("Makefile", "_config.yml", ".gitignore", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, root)
    config = re.sub(r"(?m)^  url: .*", '  url: ""', (ROOT / "_config.yml").read_text())
    (root / "_config.yml").write_text(config)
    shutil.copy(ROOT / "book/references.bib", root / "book")
    pages = ("map", "sources", "commands")
    for page in pages:
        marks = re.findall("(?s)<!--.*?-->", (ROOT / f"book/{page}.md").read_text())
        (root / f"book/{page}.md").write_text("\n\n".join([f"# {page}", *marks, ""]))
    files = "".join(f"- file: {f}\n" for f in ("notebooks/live", *(f"book/{p}" for p in pages)))
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{files}")
    (root / "notebooks").mkdir()
    (root / "notebooks/index.py").write_text("# %% [markdown]\n# # Front\n")
    (root / "notebooks/live.py").write_text(CHAPTER)
    # What `make setup` would install is this Python.
    (root / ".venv/bin").mkdir(parents=True)
    for program, module in {"python": "", "mist": "-m mist", "ruff": "-m ruff"}.items():
        file = root / ".venv/bin" / program
        file.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {module} "$@"\n')
        file.chmod(0o755)
    (root / ".venv/.ready").touch()


def test_the_workflows_commands_build_and_publish_a_book_that_nobody_edited(run, tmp_path):
    small_book(root := tmp_path / "checkout")
    run(
        """make notebooks; git init -q -b trunk; git init -q --bare ../origin; git add .
        git -c user.name=ada -c user.email=ada@example.org commit -q -m all
        git remote add origin ../origin; git push -q origin trunk""",
        root,
    )
    [(variable, value)] = STEPS["Build the book"]["env"].items()
    given = {variable: value.replace("${{ github.repository }}", "ada/notes")}
    built = run(STEPS["Build the book"]["run"], root, **given)
    assert hub.WARNING in built.stderr  # The hub did warn, and the build was a strict one.

    def page(name):
        return (root / f"_build/html/{name}.html").read_text()

    def text(name):
        return re.sub("<[^>]*>", "", page(name))

    assert "Shape (1, 32)" in text("notebooks/live")
    assert not re.search("unauthenticated|too old", text("notebooks/live"))
    file = "published-book/notebooks/live.ipynb"
    assert f"colab.research.google.com/github/ada/notes/blob/{file}" in page("notebooks/live")
    assert f"{ADDRESS}/blob/{file}" in page("notebooks/live")
    assert "mybinder.org/v2/gh/ada/notes/published-book" in page("notebooks/live")
    assert f"git clone {ADDRESS}.git" in text("book/map")
    assert re.search(rf"(?s)@misc.*{{MIST companion}}.*{{{ADDRESS}}}", text("book/sources"))

    run(STEPS["Publish the notebooks"]["run"], root, GITHUB_SHA="abc")
    run("git clone -q --branch published-book origin colab", tmp_path)
    install = nbformat.read(tmp_path / "colab/notebooks/live.ipynb", 4).cells[1].source
    assert f'address = "{ADDRESS}"' in install and 'branch = "published-book"' in install
    assert (tmp_path / "colab/pyproject.toml").exists()
    assert not (tmp_path / "colab/.github").exists()
    assert run("git rev-list --count trunk", tmp_path / "origin").stdout == "1\n"


def test_the_readmes_papermill_command_trains_on_the_cpu(run, tmp_path):
    [command] = re.findall("(?m)^papermill .*", (ROOT / "README.md").read_text())[:1]
    small = command.replace("-p dataset tweet", "-p dataset sample -p profile smoke")
    small = small.replace("out.ipynb", shlex.quote(str(tmp_path / "out.ipynb")))
    run(f"{shlex.quote(sys.executable)} -m {small}", ROOT)
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    shown = str([cell.get("outputs") for cell in cells])
    assert "Going on without it" in shown
    assert re.search(r"sample +\d+\.\d", shown)


def test_make_paper_fills_and_renders_a_book_on_a_node_with_no_network(run, tiny, tmp_path):
    small_book(root := tmp_path / "checkout")
    (root / "notebooks/live.py").write_text(TABLE)
    shutil.copytree(tiny("mpnet"), tmp_path / "inputs/models" / PAPER_MODEL)
    path = [str(ROOT / "tests/helpers/two_cards"), os.environ.get("PYTHONPATH", "")]
    node = {"PYTHONPATH": os.pathsep.join(path), "CARDS_LOG": str(tmp_path / "cards")}
    node |= {"MIST_DATA": str(tmp_path / "inputs"), "HF_HUB_OFFLINE": "1"}
    command = "make paper MINUTES=10 SWEEP='main_results --dataset sample --seeds 1'"
    done = run(command, root, **node)
    assert "Here Table 1 takes about" in done.stdout
    assert set((tmp_path / "cards").read_text().split()) == {"0", "1"}
    found = {r["settings"]["method"]: r for r in records.every("runs")}
    assert set(found) == {"kmeans", "sccl", "mist"}
    assert (found["mist"]["settings"]["layers"], found["mist"]["steps_done"]) == (None, 5)
    acc = found["mist"]["curve"][-1]["kmeans"]["acc"]
    assert f"MIST has {acc}" in (root / "_build/html/notebooks/live.html").read_text()
    assert len(records.every("benchmarks")) == 1
