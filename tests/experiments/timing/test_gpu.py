import pytest
import torch

from mist.experiments.timing import gpu, speed
from mist.runtime.devices import choose_device, choose_precision
from mist.settings import settings_for

SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 64,
}
needs_gpu = pytest.mark.skipif(choose_device().type == "cpu", reason="needs a CUDA or MPS device")


def test_the_check_itself_runs_on_a_cpu():
    found = gpu.check("cpu", SHAPE, steps=5, batch_size=8)
    assert found["passed"]
    assert found["differences"]["fp32"] == {"loss": 0, "gradient": 0}
    assert set(found["step_seconds"]) == {"tuned", "padded to 32"}


def test_the_check_sees_a_difference_in_arithmetic(tiny):
    assert 0 < gpu.differences(tiny("mpnet"), "cpu", "bf16")["gradient"] < gpu.TOLERANCE["bf16"]


@pytest.mark.parametrize("pad", ["max_length", "longest"])
def test_the_benchmarks_plain_step_makes_the_same_update(tiny, pad):
    settings = settings_for("smoke", model=tiny())
    tuned, plain = (gpu.new_trainer(settings, "cpu", "fp32", 40) for _ in range(2))
    tuned.step()
    speed.plain_step(plain, gpu.sample_views(), 0, pad)
    for a, b in zip(tuned.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(a.grad, b.grad, atol=1e-5, rtol=1e-3)


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("kind", ["bert", "mpnet"])
@pytest.mark.parametrize("precision", ["fp32", "auto", "fp16"])
def test_a_gpu_step_is_the_cpus(tiny, kind, precision):
    precision = choose_precision(precision, choose_device())
    assert max(gpu.differences(tiny(kind), "auto", precision).values()) < gpu.TOLERANCE[precision]


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("precision", ["auto", "fp16"])
def test_a_cuda_step_never_makes_the_host_wait(tiny, precision):
    trainer = gpu.new_trainer(settings_for("paper", model=tiny("mpnet")), "cuda", precision)
    assert not gpu.waits_for_device(trainer)
