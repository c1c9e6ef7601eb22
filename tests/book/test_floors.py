"""The book and the command line, with the oldest numerical libraries that we allow."""

import tomllib
from importlib import import_module

import pandas as pd
import pytest
from chapters import ROOT
from packaging.requirements import Requirement
from packaging.version import Version

import mist
from mist.cli import main
from mist.metrics import accuracy
from mist_book.publishing.execution import execute_all
from mist_book.publishing.pairs import sources

# From pip-freeze.txt in github.com/googlecolab/backend-info, in October 2026.
COLAB = {
    "matplotlib": "3.10.0",
    "numpy": "2.1.3",
    "pandas": "2.2.3",
    "scikit-learn": "1.6.1",
    "scipy": "1.16.3",
}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDED = map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["notebooks"])
ALLOWED = {need.name: need.specifier for need in NEEDED}


@pytest.mark.parametrize("name", COLAB)
def test_colabs_version_is_allowed(name):
    assert COLAB[name] in ALLOWED[name]


@pytest.mark.floors
@pytest.mark.parametrize("name", COLAB)
def test_the_lowest_version_is_in_use(name):
    [floor] = ALLOWED[name]
    library = import_module(name.replace("scikit-learn", "sklearn"))
    assert Version(library.__version__) == Version(floor.version), "run: make floors"


@pytest.mark.floors
def test_the_chapters_that_read_records_run_and_one_that_trains(committed, tmp_path):
    texts = {name: (ROOT / f"notebooks/{name}.ipynb").read_text("utf-8") for name in sources(ROOT)}
    chosen = [name for name, text in texts.items() if '"live"' not in text] + ["quickstart"]
    execute_all({tmp_path / name: texts[name] for name in chosen}, ROOT, "laptop")
    assert {path.name for path in tmp_path.iterdir()} == set(chosen)


@pytest.mark.floors
def test_a_file_is_clustered(tmp_path, sample):
    pd.DataFrame({"text": sample.texts}).to_csv(given := tmp_path / "texts.csv", index=False)
    options = ["-o", tmp_path / "out.csv", "--details", "--report", tmp_path / "report.html"]
    assert main(["cluster", str(given), *map(str, options)]) == 0
    assert accuracy(sample.labels, pd.read_csv(tmp_path / "out.csv").cluster) > 0.5


@pytest.mark.floors
def test_an_estimator_of_a_library_outside_site_packages_is_compared():
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(TfidfVectorizer(), KMeans())
    assert len(mist.compare({"theirs": pipeline}, "sample", seeds=1).scores) == 1
