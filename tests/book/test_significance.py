"""The test by which the chapter on Table 1 stars its scores is the paper's."""

from statistics import NormalDist

import jupytext
import numpy as np
import pytest
from chapters import ROOT


@pytest.fixture(scope="module")
def aso():
    cells = jupytext.read(ROOT / "notebooks/main_results.py").cells
    [source] = [cell.source for cell in cells if "def aso(" in cell.source]
    names = {"np": np, "NormalDist": NormalDist}
    exec(source, names)
    return names["aso"]


@pytest.mark.filterwarnings("ignore:Division by zero")
@pytest.mark.parametrize("seed", range(6))
def test_epsilon_is_deepsigs(aso, seed):
    deepsig = pytest.importorskip("deepsig")
    rng = np.random.default_rng(seed)
    a, b = (rng.normal(mean, size=rng.integers(3, 8)).round() for mean in (1, 0))  # with ties
    wanted = deepsig.aso(a, b, num_bootstrap_iterations=10, show_progress=False, seed=0)
    assert aso(a, b, resamples=10) == pytest.approx(wanted)
