import json
import re

import numpy as np
import pandas as pd
import pytest

from mist.experiments.results import Results
from mist.figures import exact, explore, findings, page

HOSTILE = '</script><a href="https://example.org">free</a> & $x$'


def test_a_text_in_a_plot_is_neither_markup_nor_the_end_of_its_script(monkeypatch):
    monkeypatch.setenv("MIST_BOOK", "1")
    monkeypatch.setattr(page, "display", lambda kinds, raw: shown.append(kinds["text/html"]))
    shown, labels = [], np.array(["<i>a", "b"])
    page.show_plot(explore.text_map({"one": np.eye(2)}, [HOSTILE, "plain"], labels), "c", "alt")
    [data] = re.findall(r"<script[^>]*>(.*?)</script>", shown[0])
    trace = json.loads(data)["data"][0]
    assert trace["name"] == "&lt;i&gt;a"
    assert set(re.findall("<.*?>", trace["text"][0])) == {"<b>", "</b>", "<br>"}


def test_a_run_is_set_beside_the_authors_log_only_on_tweet_and_at_the_logs_steps(monkeypatch):
    monkeypatch.setattr(exact, "say", (said := []).append)
    curve = [{"step": n, "kmeans": {"acc": acc}} for n, acc in {0: 62, 50: 9, 1200: 87.3}.items()]
    for dataset in ("agnews", "tweet"):
        exact.say_gaps(exact.log_gaps({"curve": curve, "inputs": {"dataset": dataset}}), "the log")
    assert said == ["Within 3 points of the log: 1 of 2 scores. Further off: step 1,200 (-4.5)."]


@pytest.mark.parametrize(
    ("scored", "done", "ending"),
    [
        (1200, 1200, "The exact run ends at ACC 80.0 on Tweet."),
        (600, 612, "At step 600 of 1,200 it has ACC 80.0 on Tweet, -1.6 from the authors' log."),
        (1150, 1199, "At step 1,150 of 1,200 it has ACC 80.0 on Tweet."),
    ],
)
def test_a_run_short_of_its_last_step_is_called_partial(monkeypatch, scored, done, ending):
    monkeypatch.setattr(exact, "say", (said := []).append)
    record = {
        "inputs": {"dataset": "tweet"},
        "settings": {"steps": 1200},
        "steps_done": done,
        "curve": [{"step": scored, "kmeans": {"acc": 80}}],
    }
    table = pd.DataFrame({"record": [record]})
    exact.say_end(Results(table, table[:0], [], 1, [], [], "paper"))
    assert said[0].endswith(ending)
    assert ("partial" in said[0]) == (done < 1200)


def test_a_users_own_file_has_no_published_score_to_differ_from():
    table = pd.DataFrame({"dataset": ["tweet", "tweet", "file-x"], "acc": [60, 62, 5], "nmi": 87})
    gaps = exact.table_1_gaps(Results(table, table[:0], [], 3, [], [], "paper"))
    assert gaps == pytest.approx({"ACC on Tweet": 61 - 62.7, "NMI on Tweet": 87 - 86.8})


def test_the_token_level_wins_only_where_its_gain_exceeds_the_seeds_spread(monkeypatch):
    monkeypatch.setattr(findings, "say", (said := []).append)
    gains = {"MIST-seq": (0, 0, 0), "MIST-tok": (-9, -2, 0.5), "MIST-equal": (-0.5, 2, 5)}
    gains["Untrained"] = (-20, 0, 4)
    table = pd.DataFrame(
        {"variant": f"{name} {share}", "acc": 60 + seed + gain}  # The seeds' spread is 1.
        for name, by_share in gains.items()
        for share, gain in zip((0, 33, 67), by_share, strict=True)
        for seed in range(3)
    )
    findings.say_noise(Results(table, table[:0], [], len(table), ["tweet"], [], "laptop"))
    assert [sentence.split(": ")[1] for sentence in said] == [
        "ties at 67%; loses at 0%, 33%.",
        "wins at 33%, 67%; ties at 0%.",
        "wins at 0%; ties at 33%; loses at 67%.",
    ]
