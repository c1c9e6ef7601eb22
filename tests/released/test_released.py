"""What release f50005b offered, and what users stored with it, keeps working.

That release wrote the lists here and all that is in `stored`, on a random encoder. The encoder's
path in each `model.json` was then made relative.
"""

import argparse
import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import papermill
import pytest

import mist
from mist.commands import COMMANDS

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "stored/expected.json").read_text())


def listed(name):
    lines = (HERE / name).read_text().splitlines()[1:]
    return {first: rest for first, *rest in map(str.split, lines)}


@pytest.mark.parametrize(("name", "arguments"), listed("names.txt").items())
def test_a_name_is_at_its_old_path_and_takes_its_old_arguments(name, arguments):
    found = resolve_name(name)
    if arguments:
        signature = inspect.signature(found)
        in_order = [argument.rstrip("=") for argument in arguments if argument[0] != "*"]
        by_place = signature.bind_partial(*in_order).arguments
        assert all(parameter == given for parameter, given in by_place.items())
        signature.bind(**{argument.strip("*="): 0 for argument in arguments})
        signature.bind(**{argument.strip("*"): 0 for argument in arguments if argument[-1] != "="})


def test_an_old_path_is_the_module_itself_and_not_a_copy():
    import mist.graph

    from mist.recipe import graph

    assert mist.graph is graph
    assert graph.__spec__.name == "mist.recipe.graph"


def test_each_notebook_takes_its_old_parameters():
    for notebook, parameters in listed("parameters.txt").items():
        assert set(parameters) <= set(
            papermill.inspect_notebook(HERE.parents[1] / "notebooks" / notebook)
        )


def test_each_command_takes_its_old_flags():
    subparsers = argparse.ArgumentParser().add_subparsers()
    for command in COMMANDS:
        command.add_parser(subparsers)
    for name, flags in listed("flags.txt").items():
        assert set(flags) <= set(subparsers.choices[name]._option_string_actions)


@pytest.mark.parametrize("name", ["MIST", "SCCL", "EncoderKMeans", "AutoCluster"])
def test_a_saved_model_predicts_as_it_did_also_when_saved_again(
    name, sample, monkeypatch, tmp_path
):
    monkeypatch.chdir(HERE / "stored")
    model = getattr(mist, name).load(name, "cpu")
    model.save(tmp_path)
    for loaded in (model, mist.load(tmp_path, "cpu")):
        assert loaded.predict(sample.texts[50:100]).tolist() == EXPECTED[name]


def test_a_checkpoint_goes_on_as_it_did(sample):
    from mist.checkpoints import restore

    from mist.encoder import Encoder, load_model
    from mist.settings import settings_for
    from mist.train import Trainer

    encoder = Encoder(load_model(str(HERE / "stored/encoder"), "cpu"), None)
    views = [encoder.prepare(sample.texts[start : start + 32]) for start in (0, 32, 64)]
    settings = settings_for("smoke", "sccl", layers=None, steps=5)
    trainer = Trainer(encoder, views, 3, settings, 0, "fp32")
    assert restore(trainer, HERE / "stored/checkpoint.safetensors") == {"note": 1}
    assert list(trainer.run()) == [3, 4, 5]
    assert trainer.history[:, 0].tolist() == pytest.approx(EXPECTED["losses"], rel=1e-5)
