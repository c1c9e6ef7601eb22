from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from mist.categorical import ContextAwareClustering, NoVectorWarning, load_flags, load_zoo
from mist.errors import InputError
from mist.experiments.records import unpack
from mist.experiments.tables import flags, scoring, studies, word_map, zoo
from mist.experiments.tables.study import Runs, Study
from mist.experiments.tables.verdicts import four_clusters, judge, verdicts
from mist.figures import categorical as plots
from mist.figures import categorical_tables as tables

plt.switch_backend("agg")


def test_codes_become_the_documented_words(data_dir):
    animals, countries = load_zoo(), load_flags().set_index("name")
    assert animals.shape == (101, 18) and countries.shape == (194, 29)
    assert (animals["milk"] == (animals["type"] == "mammal")).all()
    assert (animals["feathers"] == (animals["type"] == "bird")).all()
    facts = countries[["landmass", "zone", "language", "religion"]]
    assert list(facts.loc["Peru"]) == ["South America", "southwest", "Spanish", "Catholic"]
    assert list(facts.loc["Egypt"]) == ["Africa", "northeast", "Arabic", "Muslim"]


@pytest.fixture
def glove(data_dir):
    if not any((data_dir / "glove").glob("glove.6B*")):
        pytest.skip("needs GloVe in the folder that MIST_DATA names")


def test_the_rows_that_the_paper_drops(glove):
    model = ContextAwareClustering(2, unknown="drop", tsne_dims=None)
    with pytest.warns(NoVectorWarning):
        dropped = model.fit(load_zoo().set_index("name", drop=False)[["name"]]).dropped_
    assert list(dropped) == ["fruitbat", "seasnake", "seawasp", "slowworm"]


def test_stored_scores_follow_from_the_stored_clusters(data_dir, committed):
    animals, countries = zoo.evaluation().stored, flags.evaluation().stored
    tasks = [(animals["type"], load_zoo()["type"])]
    tasks += [(countries[target], load_flags()[target]) for target in flags.TARGETS]
    for results, labels in tasks:
        for runs in results.values():
            clusters = unpack(runs["clusters"]).reshape(10, len(labels))
            for name, score in ("ari", adjusted_rand_score), ("nmi", normalized_mutual_info_score):
                expected = [100 * score(labels, row) for row in clusters]
                assert runs[name] == pytest.approx(expected, abs=1e-3)


def test_the_code_still_gives_the_stored_results(glove, committed):
    fresh, stored = flags.scaling.compute(), flags.scaling().stored
    assert fresh["unscaled"]["4"]["sizes"] == stored["unscaled"]["4"]["sizes"]
    assert fresh["scaled"]["2"]["area_share"] == pytest.approx(
        stored["scaled"]["2"]["area_share"], abs=0.1
    )
    # t-SNE's path differs from one processor to the next, but not where it settles.
    fresh, stored = word_map.perplexities.compute(seeds=1), word_map.perplexities().stored
    assert fresh["vectors"] == stored["vectors"]
    assert fresh["maps"]["15"]["kept"][0] == pytest.approx(stored["maps"]["15"]["kept"][0], abs=3)


def test_a_scored_column_is_never_a_feature(glove, monkeypatch):
    columns, seen = [], []

    def fit(table, k, seed, **options):
        columns.extend(table.columns)
        return ContextAwareClustering(k, vectors=options["vectors"], tsne_dims=None).fit(
            [*range(9)]
        )

    def evaluate(found, labels, seeds):
        columns.clear()
        clusters = found[scoring.with_tsne(scoring.BOTH)](0)
        seen.append((labels.name, len(columns), labels.name in columns, clusters.nunique()))

    monkeypatch.setattr(scoring, "fit", fit)
    monkeypatch.setattr(scoring, "evaluate", evaluate)
    flags.evaluation.compute()
    zoo.evaluation.compute()
    on_purpose = ("type", 18, True, 7)  # the lesson on leaks
    honest = [("landmass", 6, False, 6), ("religion", 5, False, 8), ("type", 17, False, 7)]
    assert seen == [*honest, on_purpose]


def test_a_study_is_computed_once_and_a_rerun_does_not_overwrite_it():
    calls = []

    @Study
    def count(glove_dim=50, seeds=10):
        calls.append(seeds)
        return {"call": len(calls)}

    assert count.stored().latest is None
    assert count().latest["call"] == count(seeds=np.int64(10)).latest["call"] == 1
    again = count(rerun=True)
    assert (again.stored["call"], again.latest["call"], count().latest["call"]) == (1, 2, 1)
    assert count(seeds=3).latest["call"] == 3
    assert calls == [10, 10, 3]


@pytest.mark.parametrize(
    "setting", [{"glove_dim": 64}, {"tsne_dims": 1}, {"k": "7"}, {"seeds": 0}], ids=str
)
def test_a_bad_setting_is_refused_by_name(committed, setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))} must be"):
        zoo.evaluation(**setting)


def test_a_page_shows_a_gap_with_its_command_or_a_rerun_beside_the_record(committed, monkeypatch):
    shown = []
    for name in ("show_gap", "show_table"):
        monkeypatch.setattr(tables, name, lambda *arguments: shown.append(arguments))
    tables.tabulate(flags.scaling(glove_dim=300), tables.scaling, "Area.")
    assert shown.pop() == ("Area.", "papermill notebooks/flags.ipynb out.ipynb -p glove_dim 300")
    stored = flags.scaling().stored
    tables.tabulate(Runs(stored, stored | {"vectors": "other"}, ""), tables.scaling, "Area.")
    [(table, caption, _)] = shown
    assert list(table.columns.unique(0)) == ["Recorded", "Rerun"]
    assert caption.count("other vectors") == 1


def test_a_gap_within_the_spread_is_no_win():
    assert scoring.compare([10, 12, 14], [7, 8, 9]) == 1  # a gap of 4; deviations of 2 and 1
    assert scoring.compare([7, 8, 9], [10, 12, 14]) == -1
    assert scoring.compare([10, 12, 14], [8, 9, 10]) == 0
    assert scoring.compare([99], [1]) == 0  # one seed says nothing of the spread


def test_the_rule_for_verdicts():
    found = [judge(outcomes) for outcomes in ([1, 1], [1, 0], [1, -1], [0, -1], [0, 0])]
    assert found == ["holds", "holds in part", "holds in part", "does not hold", "cannot tell"]


@pytest.mark.parametrize(("blobs", "verdict"), [(4, "holds"), (6, "does not hold")])
def test_the_test_of_k_finds_clusters_that_are_really_there(blobs, verdict):
    points = np.repeat(10 * np.eye(blobs), 12, axis=0)
    points += np.random.default_rng(0).normal(scale=0.3, size=points.shape)
    measured, found = four_clusters({"flags": [flags._curves(points, points, 0)]})
    assert found == verdict
    assert measured.count(f"k = {blobs} (1 of 1 seeds)") == 2


def test_verdicts_come_from_the_records_alone(committed, monkeypatch, tmp_path):
    monkeypatch.setenv("MIST_DATA", str(tmp_path / "absent"))
    table = verdicts()
    assert list(table.columns) == ["claim", "paper", "measured", "rule", "verdict"]
    accuracy = np.mean(zoo.evaluation().stored["type"][scoring.ONE_HOT]["acc"])
    assert f"against {accuracy:.1f}" in table["measured"][0]
    assert "not run yet" not in set(table["verdict"])

    monkeypatch.setenv("MIST_RESULTS", str(tmp_path))
    monkeypatch.delenv("MIST_BOOK")
    assert set(verdicts()["verdict"]) == {"not run yet"}


@pytest.mark.parametrize(
    ("draw", "names"),
    [
        (lambda: plots.named_clusters(zoo.figure9().stored), 101),
        (lambda: plots.named_clusters(flags.figure12().stored), 194),
        (lambda: plots.word_map(word_map.figure8().stored, "january"), 35),
    ],
    ids=["zoo", "flags", "months"],
)
def test_every_name_is_drawn_and_none_overlaps(committed, draw, names):
    figure = draw()
    figure.set_dpi(130)  # as on the page
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[-1].texts]
    plt.close(figure)
    assert len(boxes) == names
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_studies_of_the_three_chapters_are_the_committed_records(committed):
    paths = [job.path for notebook in studies.NOTEBOOKS for job in studies.jobs_of(notebook)]
    assert sorted(paths) == sorted((committed / "categorical").iterdir())
