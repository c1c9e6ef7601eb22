"""Summaries of the test with noise."""

import pandas as pd

from mist.experiments.results import Results
from mist.experiments.rounding import with_spread
from mist.figures.page import say
from mist.figures.plots import noise_table


def noise_gains(results: Results) -> pd.DataFrame:
    """What the token level adds at each share of noise."""
    wide = noise_table(results).groupby(["noise", "seed", "variant"]).acc.mean().unstack()
    wide = wide.reindex(columns=["MIST-seq", "MIST-tok", "MIST-equal"]).astype(float)
    gains = wide.iloc[:, 1:].sub(wide["MIST-seq"], axis=0).groupby("noise")
    return gains.agg(lambda gain: with_spread(gain.dropna())).rename_axis("noise (%)")


def say_noise(results: Results) -> None:
    """At which shares of noise a gap between two variants exceeds the spread of their seeds.

    This describes the runs and is no test. The book uses `mist.experiments.effects`.
    """
    acc = noise_table(results).astype({"acc": float}).groupby(["variant", "noise"]).acc
    if results.missing or acc.size().min() < 2:
        say("The test with noise needs two seeds of each run for an answer.")
        return
    means, spreads = acc.mean().unstack(0), acc.std().unstack(0)
    rivals = {"MIST-tok": "MIST-seq", "MIST-equal": "MIST-seq", "MIST-seq": "Untrained"}
    for variant, rival in rivals.items():
        gap, margin = means[variant] - means[rival], spreads[[variant, rival]].max(axis=1)
        outcomes = {"wins": gap > margin, "ties": gap.abs() <= margin, "loses": gap < -margin}
        parts = [
            f"{verb} at {', '.join(f'{share}%' for share in gap.index[found])}"
            for verb, found in outcomes.items()
            if found.any()
        ]
        say(f"By the share of noise, **{variant}** against **{rival}**: {'; '.join(parts)}.")
