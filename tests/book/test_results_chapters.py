import re

import papermill
import pytest
from chapters import run

from mist.experiments import records

TRAINING = [
    "main_results",
    "lambda_ablation",
    "eta_sweep",
    "augmenter_grid",
    "sccl_baselines",
    "training_cost",
    "beyond",
]


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.mark.parametrize("name", TRAINING)
def test_a_notebook_trains_one_dataset_in_the_smoke_profile(
    name, data_dir, shared_cache, tmp_path, monkeypatch
):
    monkeypatch.setenv("MIST_CACHE", str(shared_cache))
    shown = run(name, tmp_path, dataset="tweet", profile="smoke", seeds=1)
    assert re.search(r"Profile `smoke`. Runs: [1-9]", shown)
    assert not re.search("Runs with no record|Runs that stopped", shown)
    assert not [
        path for path in records.results_dir().rglob("*.json") if path.parent.name != "datasets"
    ]


@pytest.mark.parametrize("name", ["main_results", "beyond"])
def test_a_results_notebook_takes_a_labelled_file(name, sample, tmp_path):
    rows = [
        f"{text};{label}" for text, label in zip(sample.texts[:60], sample.labels, strict=False)
    ]
    path = tmp_path / "my $posts$.csv"
    path.write_text("\n".join(["text;topic", *(r for r in rows if r.count(";") == 1)]), "utf-8")
    shown = run(name, tmp_path, dataset=str(path), profile="smoke", seeds=1)
    assert re.search(r"file-my-posts- +\d+\.\d", shown)


@pytest.mark.parametrize(
    ("parameters", "valid"),
    [
        ({"datset": "tweet"}, "Did you mean 'dataset'.*profile, seeds"),
        ({"dataset": "twitter"}, "agnews, searchsnippets"),
        ({"profile": "lptop"}, "paper, laptop, smoke"),
    ],
)
def test_a_mistyped_parameter_fails_in_the_first_cell(tmp_path, parameters, valid):
    with pytest.raises(papermill.PapermillExecutionError, match=valid) as error:
        run("main_results", tmp_path, **parameters)
    assert "check_parameters(" in error.value.source
    assert len(error.value.traceback) == 1
