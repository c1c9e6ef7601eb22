import numpy as np
import oracle
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mist.encoder import Encoder, embed, load_model
from mist.errors import InputError
from mist.fast.packing import Layout, Packed
from mist.fast.transformer import ARCHITECTURES
from mist.settings import SMALL_MODEL

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def minilm():
    return load_model(SMALL_MODEL, "cpu")


@pytest.mark.parametrize("padded", [False, True], ids=["by length", "as on a GPU"])
@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_packed_pass_is_the_models_own(tiny, sample, kind, padded):
    encoder = Encoder(load_model(tiny(kind), "cpu"))
    texts = [*sample.texts[:12], "", " ".join(sample.texts[:9])]
    ids = encoder.tokenize(texts)
    expected = oracle.encode(encoder.net.model, encoder.tokenizer, texts)
    layout = Layout(ids.lengths, CPU, padded)
    states = encoder.net(ids.values, layout)
    torch.testing.assert_close(states, torch.cat(expected), atol=1e-4, rtol=1e-4)
    means = torch.stack([text.mean(0) for text in expected])
    torch.testing.assert_close(layout.mean(states), means, atol=1e-4, rtol=1e-4)


def test_real_model_agrees_with_sentence_transformers(minilm, sample):
    texts = [*sample.texts[:30], "Ünïcode 東京 🙂", " ".join(sample.texts[:5])]
    np.testing.assert_allclose(embed(texts, device="cpu"), minilm.encode(texts), atol=1e-5)


def test_a_vector_does_not_depend_on_its_batch(minilm, sample):
    encoder = Encoder(minilm)
    together = encoder.vectors(encoder.prepare(sample.texts[:40]))
    for row in (0, 17, 39):
        alone = encoder.vectors(encoder.tokenize([sample.texts[row]]))
        np.testing.assert_allclose(alone[0], together[row], atol=1e-5)


@pytest.mark.parametrize(
    ("layers", "expected"), [(1, {"2"}), (2, {"1", "2"}), (3, {"0", "1", "2"})]
)
def test_only_the_top_layers_train(tiny, layers, expected):
    model = Encoder(load_model(tiny(), "cpu"), layers).net.model
    assert {n.split(".")[2] for n, p in model.named_parameters() if p.requires_grad} == expected


@pytest.mark.parametrize("kind", ["bert", "mpnet", "distilbert"])
def test_learned_names_every_trainable_weight(tiny, kind):
    encoder = Encoder(load_model(tiny(kind), "cpu"), None)
    trainable = {p.data_ptr() for p in encoder.parameters() if p.requires_grad}
    assert {t.data_ptr() for t in encoder.learned().values()} == trainable | {
        encoder.scale.data_ptr()
    }


def test_other_architectures_embed_but_do_not_train(tiny, sample):
    assert embed(sample.texts[:3], tiny("electra"), "cpu").shape == (3, 32)
    with pytest.raises(InputError, match="'electra' cannot be trained.*bert, roberta"):
        Encoder(load_model(tiny("electra"), "cpu"))


def test_too_many_layers(tiny):
    with pytest.raises(InputError, match="layers is 4, but this model has 3"):
        Encoder(load_model(tiny(), "cpu"), 4)


def test_pickled_weights_are_never_loaded(tiny, tmp_path):
    model = load_model(tiny(), "cpu")
    model.save(str(tmp_path), create_model_card=False)
    (tmp_path / "model.safetensors").unlink()
    torch.save(model[0].auto_model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        load_model(str(tmp_path), "cpu")


@given(
    st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=400), min_size=1, max_size=12),
    st.data(),
)
def test_packing_keeps_every_text_whole(texts, data):
    packed = Packed.from_ids(texts, CPU)
    rows = data.draw(st.lists(st.integers(0, len(texts) - 1), min_size=1))
    assert packed.take(np.array(rows)).values.tolist() == [t for row in rows for t in texts[row]]
    assert sorted(np.concatenate(list(packed.chunks()))) == list(range(len(texts)))
