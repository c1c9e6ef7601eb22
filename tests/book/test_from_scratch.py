"""The loop on the page "MIST from scratch" is the trainer's."""

from copy import deepcopy

import jupytext
import numpy as np
import pytest
from chapters import ROOT

from mist.encoder import Encoder
from mist.errors import InputError
from mist.train import TERMS, Trainer


def page_up_to_its_loop(**parameters):
    names = {}
    for cell in jupytext.read(ROOT / "notebooks/from_scratch.py").cells:
        if cell.cell_type == "code" and "train" not in names:
            exec(cell.source, names)
            if "parameters" in cell.metadata.get("tags", []):
                names |= {"device": "cpu"} | parameters
    return names


@pytest.mark.parametrize("changes", [{}, {"lam": 0.3, "beta": 0.5, "eta": 7, "centroid_lr": 0.02}])
def test_the_loop_has_the_trainers_losses_at_every_step_of_three_epochs(tiny, changes):
    settings = {"model": str(tiny()), "max_rows": 40, "steps": 6, "encoder_lr": 5e-3} | changes
    page = page_up_to_its_loop(dataset="helpdesk", profile="smoke", settings=settings, seed=3)
    s, k = page["s"], len(set(page["topics"]))
    encoder = Encoder(deepcopy(page["model"]), s.layers, s.max_tokens)
    trainer = Trainer(encoder, page["views"], k, s, seed=3, precision="fp32")
    trainer.start()
    list(trainer.run())
    theirs = dict(zip(TERMS, trainer.history.T.numpy(), strict=True))

    log = page["train"](s.steps).loc[1:]
    assert theirs["lam"].any()  # or the token term would go untested
    log = log.assign(token=log.token.where(log.lam > 0, 0))  # The trainer skips it at λ = 0.
    for term in ("loss", "sequence", "token", "cluster", "lam"):
        np.testing.assert_allclose(log[term], theirs[term], rtol=1e-3, err_msg=term)


def test_a_setting_that_the_loop_would_ignore_is_refused():
    with pytest.raises(InputError, match="dropout"):
        page_up_to_its_loop(settings={"dropout": True})
