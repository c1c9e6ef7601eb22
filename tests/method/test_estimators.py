import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import mist
from mist import base, saving
from mist.errors import CollapseWarning, InputError
from mist.metrics import accuracy
from mist.runtime import model_folder

NAMES = ["MIST", "SCCL", "EncoderKMeans", "AutoCluster"]


@pytest.fixture
def texts(sample):
    return sample.texts[:40]


@pytest.mark.parametrize("name", NAMES)
def test_scikit_learns_manners(estimator, name, texts):
    model = estimator(name)
    with pytest.raises(NotFittedError):
        model.predict(texts)
    labels = model.fit_predict(texts)
    assert np.array_equal(model.predict(texts), labels)
    np.testing.assert_allclose(model.transform(texts), model.embedding_, atol=1e-5)
    assert list(model.clusters_)[:3] == ["size", "keywords", "examples"]  # as first released
    assert model.clusters_["size"].tolist() == np.bincount(labels, minlength=3).tolist()
    for cluster, examples in model.clusters_.examples.items():
        assert {labels[texts.index(text)] for text in examples} <= {cluster}
    # Fitting again starts from the pretrained model, and labels are never read.
    assert np.array_equal(model.fit(np.array(texts), np.arange(40) % 2).labels_, labels)
    pipeline = make_pipeline(FunctionTransformer(lambda table: table[["text"]]), clone(model))
    assert np.array_equal(
        pipeline.fit_predict(pd.DataFrame({"text": texts}, range(40, 0, -1))), labels
    )
    assert (
        make_pipeline(clone(model), LogisticRegression()).fit(texts, labels).score(texts, labels)
        > 0.4
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_loaded_model_predicts_the_same(estimator, name, texts, sample, tmp_path):
    model, new = estimator(name, np.int64(3)).fit(texts), sample.texts[40:90]
    estimator(name, 2).fit(texts).save(tmp_path)
    model.save(tmp_path)
    assert sorted(file.suffix for file in tmp_path.glob("[!.]*")) == [".json", ".safetensors"]
    loaded = mist.load(tmp_path, "cpu")
    assert type(loaded) is type(model)
    assert np.array_equal(loaded.transform(new), model.transform(new))
    assert np.array_equal(loaded.predict(new), model.predict(new))
    tables = (fitted.clusters_.drop(columns="examples") for fitted in (loaded, model))
    pd.testing.assert_frame_equal(*tables)


def test_training_changes_the_vectors_and_covers_rows_past_its_sample(estimator, texts):
    before, after = (estimator("MIST", steps=steps, max_train=20).fit(texts) for steps in (0, 4))
    assert len(after.history_) == 4
    assert (np.abs(before.embedding_ - after.embedding_).max(1) > 1e-4).all()
    assert np.array_equal(after.predict(texts), after.labels_)


@pytest.mark.parametrize("name", NAMES)
def test_blanks_duplicates_and_long_texts(estimator, name, texts):
    rows = pd.Series(
        ["", texts[0], None, *texts[:4], np.nan, " \t", "bins " * 2100, 7, "cut \ud83d"],
        dtype=object,
    )
    with pytest.warns(UserWarning) as warned:
        model = estimator(name, 2).fit(rows)
    assert np.flatnonzero(model.labels_ < 0).tolist() == [0, 2, 7, 8]
    assert model.labels_[1] == model.labels_[3]
    assert (model.n_blank_, model.n_truncated_) == (4, 1)
    said = " ".join(str(warning.message) for warning in warned)
    assert "4 of 12 texts are blank" in said and "1 of 12 texts is cut" in said
    with pytest.warns(UserWarning, match="blank"):
        assert model.predict([""]).tolist() == [-1]
    assert model.transform([]).shape == (0, 32)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("n", [2, 5])
def test_a_handful_of_texts_with_k_unknown(estimator, name, n, texts):
    model = estimator(name, "auto").fit(texts[:n])
    assert 2 <= model.n_clusters_ <= n
    assert len(model.labels_) == n


def test_empty_clusters_are_reported(estimator):
    with pytest.warns(CollapseWarning, match="1 of 3 clusters are empty"):
        estimator("MIST", steps=0).fit(["bin", "BIN", "bus"])  # The model is uncased.


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({}, "one text", "list of texts"),
        ({}, {1: "a", 2: "b"}, r"list\(d.values\(\)\)"),
        ({"model": np.eye(3)}, list("abc"), "embeddings="),
        ({}, [["a", "b"], ["c", "d"]], "Row 0 is a list"),
        ({}, np.array([["a", "b"], ["c", "d"]]), "one column"),
        ({}, ["", None], "at least 2 distinct"),
        ({"n_clusters": 1}, list("abc"), "at least 2"),
        ({"n_clusters": 2.5}, list("abc"), "whole number"),
        ({"n_clusters": 4}, list("abca"), "4 clusters from 3 distinct"),
        ({"profile": "lptop"}, list("abc"), "paper, laptop, smoke"),
        ({"settings": {"etta": 1}}, list("abc"), "Did you mean 'eta'"),
        ({"settings": {"method": "sccl"}}, list("abc"), "The class is the method"),
        ({"device": "gpu"}, list("abc"), "no device 'gpu'"),
        ({"precision": "half"}, list("abc"), "bf16"),
        ({"random_state": -1}, list("abc"), "seed must be"),
        ({}, ["a"] * 1_000_001, "over the limit of 1,000,000"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(monkeypatch, options, rows, message):
    monkeypatch.setattr(base, "load_model", lambda *_: pytest.fail("a model was loaded"))
    with pytest.raises(InputError, match=message):
        mist.MIST(**options).fit(rows)


def test_saving_harms_nothing_and_loading_names_what_is_wrong(
    estimator, texts, tmp_path, monkeypatch
):
    model = estimator("EncoderKMeans").fit(texts)
    (tmp_path / "model.json").write_text('{"mine": true}')
    with pytest.raises(InputError, match="holds other files"):
        model.save(tmp_path)
    with pytest.raises(InputError, match="holds no saved model"):
        mist.load(tmp_path)

    model.save(folder := tmp_path / "new")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(model_folder, "save_file", lambda _, path: path.write_text("half") / 0)
        model.save(folder)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    with pytest.raises(InputError, match="holds the estimator EncoderKMeans"):
        mist.MIST.load(folder)
    next(folder.glob("*.safetensors")).write_bytes(b"cut")
    with pytest.raises(InputError, match="lacks a whole"):
        mist.load(folder)
    (folder / "model.json").write_text(json.dumps({"format": saving.FORMAT + 1}))
    with pytest.raises(InputError, match="Upgrade"):
        mist.load(folder)


def test_the_real_encoder_tells_two_topics_apart():
    sample = mist.load_dataset("helpdesk")
    rows = np.flatnonzero(np.isin(sample.labels, ["buses", "libraries"]))
    clusters = mist.AutoCluster(2).fit_predict([sample.texts[row] for row in rows])
    assert accuracy(sample.labels[rows], clusters) > 0.75  # One cluster would get 0.63.


@pytest.mark.parametrize("name", ["EncoderKMeans", "MIST"])
def test_a_warning_points_to_the_callers_own_line(name, estimator, sample):
    with pytest.warns(UserWarning) as caught:
        (model := estimator(name)).fit_predict(["", *sample.texts[:30]])
        model.predict(["", "a bin"])
    assert [w.filename for w in caught if "blank" in str(w.message)] == [__file__] * 2


def test_a_class_that_is_one_method_takes_no_other():
    assert (mist.MIST().method, mist.SCCL().method) == ("mist", "sccl")
    assert mist.FineTuned().get_params().keys() - mist.SCCL().get_params().keys() == {"method"}
    with pytest.raises(TypeError):
        mist.MIST(3, method="sccl")


def test_an_edit_keeps_what_the_user_added_to_the_clusters(estimator, sample):
    model = estimator("EncoderKMeans", 4).fit(sample.texts[:40])
    model.clusters_["owner"] = list("abcd")
    model.rename({0: "mine"}).merge([1, 2])
    assert model.clusters_["owner"].to_dict() == {0: "a", 1: "b", 3: "d"}
    assert set(model.details_.cluster_name[model.labels_ == 0]) == {"mine"}
