import json
import re

import pandas as pd

from mist.experiments.results import Results
from mist.figures import explore, findings, page

HOSTILE = '</script><a href="https://example.org">free</a> & $x$'


def test_a_text_in_a_plot_is_neither_markup_nor_the_end_of_its_script(monkeypatch):
    monkeypatch.setenv("MIST_BOOK", "1")
    monkeypatch.setattr(page, "display", lambda kinds, raw: shown.append(kinds["text/html"]))
    shown, figure = [], explore.blank(300)
    figure.add_scatter(name=explore.as_label("<i>a"), text=[explore.as_label(HOSTILE)])
    page.show_plot(figure.update_layout(title="</script>"), "c", "alt")
    [data] = re.findall(r"<script[^>]*>(.*?)</script>", shown[0])
    trace = json.loads(data)["data"][0]
    assert trace["name"] == "&lt;i&gt;a"
    assert set(re.findall("<.*?>", trace["text"][0])) == {"<br>"}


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
