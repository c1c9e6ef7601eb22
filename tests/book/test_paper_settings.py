import re

import papermill
import pytest
from chapters import ROOT, run

from mist.experiments.texts.plans import plans
from mist.settings import PAPER_MODEL


def test_the_paper_settings_page_trains_all_layers_in_the_smoke_profile(sample, tmp_path):
    shown = run("paper_settings", tmp_path, dataset="sample", profile="smoke", seeds=1)
    assert len(re.findall(r"Profile `smoke`. Runs: 1", shown)) == 4
    assert re.search(r"The exact run ends at ACC \d", shown)


@pytest.mark.parametrize("profile", ["laptop", "paper"])
def test_the_exact_run_has_the_papers_encoder_and_settings_under_either_profile(profile):
    default = papermill.inspect_notebook(ROOT / "notebooks/paper_settings.ipynb")["model"]
    assert default["default"] == f'"{PAPER_MODEL}"'
    [(_, _, exact)] = plans(profile)["exact"].runs(profile, "tweet")
    assert exact.settings.model == PAPER_MODEL
    assert exact.settings.changed().keys() == {"weights", "backend", "revision", "score_every"}
