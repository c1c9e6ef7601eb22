"""Execute every notebook with papermill into `_build/source`, and render that as `_build/html`."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from mist.errors import InputError, check_choice
from mist.settings import PROFILES

# These train live on the bundled sample, so they start first and keep their own profile.
LIVE = ("quickstart", "your_data")


def build(root: Path, profile: str = "laptop", only: Sequence[str] = ()) -> Path:
    """Build the book of the checkout at `root`, and return its front page."""
    if not (root / "_toc.yml").exists():
        raise InputError(f"{root} holds no book. Run this in the checkout, beside _toc.yml.")
    if not (find_spec("jupyter_book") and find_spec("papermill")):
        raise InputError('The book needs its tools. Run: pip install -e ".[book]"')
    check_choice("profile", profile, PROFILES)
    notebooks = {path.stem: path for path in sorted((root / "notebooks").glob("*.ipynb"))}
    for name in only:
        check_choice("notebook", name, notebooks)

    source, html = root / "_build" / "source", root / "_build" / "html"
    for stale in (html, root / "_build" / ".doctrees", source / "book" if only else source):
        shutil.rmtree(stale, ignore_errors=True)
    shutil.copytree(root / "book", source / "book")
    (source / "book" / "index.md").replace(source / "index.md")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(root / name, source)
    (source / "notebooks").mkdir(exist_ok=True)

    due = [n for n in notebooks if n in only or not (source / "notebooks" / f"{n}.ipynb").exists()]
    due.sort(key=lambda name: name not in LIVE)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 2)) as pool:
        list(pool.map(lambda name: execute(notebooks[name], source / "notebooks", profile), due))

    render = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--path-output", str(root), "--warningiserror", "--keep-going", "--quiet"]
    done = subprocess.run([*render, str(source), *options], capture_output=True, text=True)
    if done.returncode:
        print(done.stderr[-4000:], file=sys.stderr)
        raise InputError("Jupyter Book could not render the pages. Mend what it reports above.")
    return html / "index.html"


def execute(notebook: Path, folder: Path, profile: str) -> None:
    """Execute one notebook into `folder`. An error fails the build, and so does a warning."""
    import nbformat

    start, executed = time.monotonic(), folder / notebook.name
    command = [sys.executable, "-m", "papermill", str(notebook), str(executed), "--no-progress-bar"]
    cells = nbformat.read(notebook, 4).cells
    parameters = "".join(c.source for c in cells if "parameters" in c.metadata.get("tags", []))
    if profile != "laptop" and "profile =" in parameters and notebook.stem not in LIVE:
        command += ["-p", "profile", profile]
    # Two notebooks run at once. Threads that outnumber the cores would slow both many times over.
    threads = str(max((os.cpu_count() or 1) // 2, 1))
    environment = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads, **os.environ}
    environment |= {"MIST_BOOK": "1", "MIST_QUIET": "1"}
    done = subprocess.run(
        command, cwd=notebook.parents[1], env=environment, capture_output=True, text=True
    )
    problem = done.stderr[-4000:] if done.returncode else ""
    if not done.returncode:
        outputs = (o for cell in nbformat.read(executed, 4).cells for o in cell.get("outputs", []))
        problem = "".join(output.text for output in outputs if output.get("name") == "stderr")
    if problem or done.returncode:
        executed.unlink(missing_ok=True)
        print(problem, file=sys.stderr)
        raise InputError(
            f"The notebook {notebook.stem} failed or warned. Mend what is shown above."
        )
    print(f"{notebook.stem}: {time.monotonic() - start:.0f} s", file=sys.stderr)
