"""The verdicts' rule, on worked examples and on made-up records whose answer is known."""

from dataclasses import asdict

import pytest

from mist.experiments.texts.plans import plans
from mist.experiments.texts.verdicts import NEEDS, Score, combine, judge, mean_of, verdicts, versus

SHORT = ("stackoverflow", "tweet", "googlenews-t")


def test_a_difference_within_the_larger_spread_is_no_win():
    assert versus(Score(80, 0.5), Score(78.5, 2)) == 0
    assert versus(Score(80, 0.5), Score(78.5, 1)) == 1
    assert versus(Score(80, 0.5), Score(70, 1), Score(80.2, 1)) == 0
    assert versus(Score(80, 0.5), Score(70, 1), Score(82, 1)) == -1
    assert mean_of([Score(70, 3), Score(80, 4)]) == (75, 2.5)


@pytest.mark.parametrize(
    ("outcomes", "every", "verdict"),
    [
        ([1, 1, 1, -1], False, "holds"),
        ([1, 1, 1, -1], True, "holds in part"),
        ([1, 1, 0, 0], False, "holds in part"),
        ([1, 1, -1, -1], False, "does not hold"),
        ([0, 0, 0, -1], True, "does not hold"),
        ([0, 0], False, "cannot tell"),
    ],
)
def test_outcomes_become_a_verdict(outcomes, every, verdict):
    assert judge(outcomes, every) == verdict


def test_parts_combine():
    assert combine("holds", "holds") == "holds"
    assert combine("holds", "does not hold") == "holds in part"
    assert combine("cannot tell", "does not hold") == "does not hold"


def invent(effect):
    """A record for every run, whose ACC is 50, plus its seed, plus `effect` of its settings."""
    for plan in {plan for needs in NEEDS.values() for plan in needs}:
        for _, dataset, run in plans("laptop")[plan].runs("laptop"):
            score = {"acc": 50 + run.seed + effect(run.settings, dataset), "nmi": 50}
            record = {
                "format": 1,
                "inputs": run.inputs,
                "settings": asdict(run.settings),
                "n_clusters": 2,
                "curve": [{"step": 1, "kmeans": score, "argmax": score}],
                "empty_clusters": {"kmeans": 0, "argmax": 0},
                "lam": {"0" if dataset in SHORT else "0.2": 10},
            }
            run.store(record)


def as_the_paper_says(s, dataset):
    lam = {"adaptive": 0, 0: -12, 0.5: -6, 1: -6}[s.lam] * (dataset not in SHORT)
    worse = (
        s.method != "mist" or s.beta == 0 or s.augmenter != "bert20" or "original" not in s.views
    )
    return lam + 10 * min(s.eta, 2) - 20 * worse


def test_every_claim_holds_in_a_world_as_the_paper_describes_it():
    invent(as_the_paper_says)
    assert set(verdicts().verdict) == {"holds"}


def test_no_claim_holds_in_the_opposite_world():
    invent(lambda s, dataset: -as_the_paper_says(s, dataset))
    found = verdicts().verdict
    assert set(found) == {"does not hold"}


def test_a_loss_to_one_rival_does_not_hide_the_wins_against_another():
    invent(lambda s, dataset: {"kmeans": -9, "mist": 0, "sccl": 9 * (dataset == "tweet")}[s.method])
    found = verdicts().loc["a"]
    assert found.verdict == "does not hold"
    assert found.measured.startswith("Won 0, tied 7, lost 1 (Tweet).")
    assert "Untrained alone: won 8, tied 0, lost 0." in found.measured
    assert "SCCL-Multi alone: won 0, tied 7, lost 1." in found.measured


def test_a_missing_run_withholds_only_the_verdicts_that_need_it():
    invent(as_the_paper_says)
    next(
        run for name, _, run in plans("laptop")["views"].runs("laptop") if name != "MIST"
    ).path.unlink()
    found = verdicts()
    assert found.verdict[found.verdict != "holds"].to_dict() == {"f": "not run yet"}
    assert "1 of its runs" in found.measured["f"]
