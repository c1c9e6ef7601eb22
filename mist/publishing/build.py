"""Execute every notebook with papermill into `_build/source`, and render that as `_build/html`."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
import yaml

from mist.errors import InputError, check_choice
from mist.publishing.pairs import ipynb_of, is_stale, sources
from mist.publishing.repository import Repository, read_config
from mist.publishing.slides import has_deck, write_deck
from mist.runtime.storage import atomic
from mist.settings import PROFILES

# These compute live on the bundled sample, so they start first and keep their own profile.
LIVE = ("quickstart", "short_texts", "your_data")


def build(
    root: Path,
    profile: str = "laptop",
    only: Sequence[str] = (),
    helps: Mapping[str, str] | None = None,
) -> Path:
    """Build the book of the checkout at `root`, and return its front page.

    `helps` holds each command's help, for the command reference.
    """
    if not (root / "_toc.yml").exists():
        raise InputError(f"{root} holds no book. Run this in the checkout, beside _toc.yml.")
    check_choice("profile", profile, PROFILES)
    repository = Repository.of(root)
    notebooks = sources(root)
    for name in only:
        check_choice("notebook", name, notebooks)

    source, html = root / "_build" / "source", root / "_build" / "html"
    for stale in (html, root / "_build" / ".doctrees", source / "book" if only else source):
        shutil.rmtree(stale, ignore_errors=True)
    _copy_pages(root, source, repository.theme_options(), profile)
    with (source / "book/commands.md").open("a", encoding="utf-8") as reference:
        for name, text in (helps or {}).items():
            reference.write(f"\n## mist {name}\n\n```text\n{text}```\n")
    executed = {name: source / "notebooks" / f"{name}.ipynb" for name in notebooks}
    due = [name for name in notebooks if name in only or not executed[name].exists()]
    due.sort(key=lambda name: name not in LIVE)
    texts = _notebooks_of(notebooks, repository)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 2)) as pool:
        list(pool.map(lambda name: execute(texts[name], executed[name], root, profile), due))
    shutil.copy(executed["index"], source)

    render = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--path-output", str(root), "--warningiserror", "--keep-going", "--quiet"]
    done = subprocess.run([*render, str(source), *options], capture_output=True, text=True)
    if done.returncode:
        print(done.stderr[-4000:], file=sys.stderr)
        raise InputError("Jupyter Book could not render the pages. Mend what it reports above.")
    for name in notebooks:
        if has_deck(f"notebooks/{name}"):
            write_deck(executed[name], html / "slides")
    return html / "index.html"


def _copy_pages(root: Path, source: Path, theme_options: dict[str, Any], profile: str) -> None:
    shutil.copytree(root / "book", source / "book")
    shutil.copy(root / "_toc.yml", source)
    config = read_config(root)
    config["sphinx"]["config"]["html_theme_options"] |= theme_options
    if profile != "laptop":  # A figure that lacks its records is absent, and so is its anchor.
        config["sphinx"]["config"]["suppress_warnings"].append("myst.xref_missing")
    (source / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    (source / "notebooks").mkdir(exist_ok=True)


def _notebooks_of(paths: dict[str, Path], repository: Repository) -> dict[str, str]:
    """The book is made from the `.py` sources, whatever a reader has saved in the `.ipynb` files."""
    texts = {name: ipynb_of(source, repository) for name, source in paths.items()}
    if stale := [name for name, source in paths.items() if is_stale(source, texts[name])]:
        print(
            f"These notebooks differ from their .py, or have another address: {', '.join(stale)}. "
            "Colab opens the committed ones, so run `make notebooks` before you publish.",
            file=sys.stderr,
        )
    return texts


def execute(text: str, path: Path, root: Path, profile: str) -> None:
    """Execute a notebook's text into `path`. An error fails the build, and so does a warning."""
    start = time.monotonic()
    path.unlink(missing_ok=True)
    command = [sys.executable, "-m", "papermill", "-", "-", "--no-progress-bar"]
    cells = nbformat.reads(text, 4).cells
    parameters = "".join(c.source for c in cells if "parameters" in c.metadata.get("tags", []))
    if profile != "laptop" and "profile =" in parameters and path.stem not in LIVE:
        command += ["-p", "profile", profile]
    # Two notebooks run at once. Threads that outnumber the cores would slow both many times over.
    threads = str(max((os.cpu_count() or 1) // 2, 1))
    environment = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads, **os.environ}
    environment |= {"MIST_BOOK": "1", "MIST_QUIET": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(
        command, cwd=root, env=environment, input=text, capture_output=True, encoding="utf-8"
    )
    problem = done.stderr[-4000:] if done.returncode else ""
    if not done.returncode:
        notebook = nbformat.reads(done.stdout, 4)
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        problem = "".join(output.text for output in outputs if output.get("name") == "stderr")
    if problem or done.returncode:
        print(problem, file=sys.stderr)
        raise InputError(f"The notebook {path.stem} failed or warned. Mend what is shown above.")
    with atomic(path) as partial:
        nbformat.write(_tidied(notebook), partial)
    print(f"{path.stem}: {time.monotonic() - start:.0f} s", file=sys.stderr)


def _tidied(notebook: Any) -> Any:
    """Without papermill's log, since readers download it. Hidden parameters stay hidden."""
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
    for before, cell in pairwise(notebook.cells):
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.metadata.tags += [tag for tag in before.metadata.tags if tag == "remove-cell"]
    return notebook
