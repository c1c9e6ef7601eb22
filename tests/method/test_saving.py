import json
import os
import shutil
import time

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import mist
from mist.errors import InputError
from mist.inputs.pretrained import load_model
from mist.runtime.storage import atomic


@pytest.fixture
def texts(sample):
    return sample.texts[:40]


def zero_the_arrays(header, arrays):
    arrays.update({name: np.zeros_like(array) for name, array in arrays.items()})


DAMAGE = {
    "zeroed": zero_the_arrays,
    "zeroed, with no checksum": lambda h, a: (zero_the_arrays(h, a), h.pop("checksum")),
    "one number changed": lambda h, a: a["labels_"].put(0, 9),
    "an array lost": lambda h, a: (a.pop(max(a)), h.pop("checksum")),
    "an unknown parameter": lambda h, a: h["parameters"].update(colour=1),
    "a key lost": lambda h, a: h["encoder"].pop("max_tokens"),
    "a wrong type": lambda h, a: h.update(clusters=7),
}


@pytest.mark.parametrize("name", ["AutoCluster", "MIST"])
def test_any_damage_is_named(estimator, name, texts, tmp_path):
    model = estimator(name).fit(texts)
    for what, damage in DAMAGE.items():
        model.save(folder := tmp_path / what)
        header = json.loads((folder / "model.json").read_text("utf-8"))
        arrays = load_file(folder / header["arrays"])
        damage(header, arrays)
        save_file(arrays, folder / header["arrays"])
        (folder / "model.json").write_text(json.dumps(header))
        with pytest.raises(InputError, match="is damaged.*Copy it again"):
            mist.load(folder)


@pytest.mark.parametrize("name", ["AutoCluster", "MIST"])
def test_an_encoder_that_moved_can_be_given_and_another_is_refused(
    estimator, name, tiny, texts, tmp_path
):
    shutil.copytree(tiny(), tmp_path / "here")
    model = estimator(name, 8, model=tmp_path / "here").fit(texts)
    model.save(tmp_path / "saved")
    (tmp_path / "here").rename(tmp_path / "there")
    with pytest.raises(InputError, match="encoder is not at .*here.*model="):
        mist.load(tmp_path / "saved")
    moved = mist.load(tmp_path / "saved", model=tmp_path / "there")
    assert np.array_equal(moved.predict(texts), model.labels_)
    with pytest.raises(InputError, match="encoder that the model was fitted with"):
        mist.load(tmp_path / "saved", model=tiny("mpnet"))


def test_an_encoder_that_came_loaded_is_asked_for_again(estimator, tiny, texts, tmp_path):
    encoder = load_model(tiny(), "cpu")
    model = estimator("EncoderKMeans", model=encoder).fit(texts)
    model.save(tmp_path)
    with pytest.raises(InputError, match="came loaded.*model="):
        mist.load(tmp_path)
    assert np.array_equal(mist.load(tmp_path, model=encoder).predict(texts), model.labels_)


def test_saved_files_have_the_usual_mode_and_a_private_one_stays_so(estimator, texts, tmp_path):
    (usual := tmp_path / "usual").touch()
    estimator("EncoderKMeans").fit(texts).save(tmp_path / "saved")
    assert {file.stat().st_mode for file in (tmp_path / "saved").iterdir()} == {
        usual.stat().st_mode
    }
    usual.chmod(0o600)
    with atomic(usual) as partial:
        partial.write_text("new")
    assert usual.stat().st_mode & 0o777 == 0o600


def test_a_write_clears_what_killed_writers_left_and_spares_live_ones(tmp_path):
    ages = {".out.0000000a": 60, ".out.0000000b": 0, ".other.0000000c": 60, ".other.0000000d": 1e6}
    for name, age in ages.items():
        (left := tmp_path / f"{name}.partial").mkdir()
        (left / "new").touch()
        for part in (left / "new", left):
            os.utime(part, (time.time() - age,) * 2)
    (mine := tmp_path / ".out.notes.partial").touch()
    os.utime(mine, (0, 0))
    with atomic(tmp_path / "out") as partial:
        partial.write_text("whole")
    kept = {path.name.removesuffix(".partial") for path in tmp_path.iterdir()}
    assert kept == {"out", ".out.0000000b", ".other.0000000c", ".out.notes"}
