"""The package as a user gets it: built, installed elsewhere, and run from outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPT = """
import sys, mist, mist.base, mist.substitution
from mist.metrics import accuracy

assert mist.__file__.startswith(sys.argv[1]), mist.__file__
mist.substitution.load_masked_model = None  # The sample's copies are shipped, so no augmenter may load.
sample = mist.load_dataset("sample")
labels = mist.MIST(sample.n_clusters, steps=5).fit_predict(sample.texts)
print(accuracy(sample.labels, labels))
"""


def test_a_wheel_holds_all_its_files_and_clusters_the_sample(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "mist", source / "mist", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, source], check=True)

    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}

    assert files(site / "mist") == files(source / "mist")
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-c", SCRIPT, str(site)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) > 0.4  # One cluster would get 0.25.
