import numpy as np
import pytest

from mist.experiments.significance import aso


@pytest.mark.filterwarnings("ignore:Division by zero")
@pytest.mark.parametrize("seed", range(6))
def test_epsilon_is_deepsigs(seed):
    deepsig = pytest.importorskip("deepsig")
    rng = np.random.default_rng(seed)
    a, b = (rng.normal(mean, size=rng.integers(3, 8)).round() for mean in (1, 0))  # with ties
    wanted = deepsig.aso(a, b, num_bootstrap_iterations=10, show_progress=False, seed=0)
    assert aso(a, b, resamples=10) == pytest.approx(wanted)
