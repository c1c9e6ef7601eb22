import pytest
import torch
from scipy.stats import binomtest

from mist.fast import kernels


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    first, second = (kernels.dropout(torch.ones(333, 301), rate).flatten() for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    shares = {
        "one entry": (first == 0, rate),
        "two neighbours": ((first[:-1:2] == 0) & (first[1::2] == 0), rate**2),
        "one entry of two masks": ((first == 0) & (second == 0), rate**2),
    }
    for name, (dropped, expected) in shares.items():
        assert binomtest(int(dropped.sum()), len(dropped), expected).pvalue > 0.001, name


def test_a_residual_drops_what_dropout_would():
    x, branch = torch.randn(2, 7, 5)
    torch.manual_seed(1)
    expected = x + kernels.dropout(branch, 0.3)
    torch.manual_seed(1)
    torch.testing.assert_close(kernels.add_dropped(x, branch, 0.3), expected)


@pytest.mark.parametrize(("processor", "slow"), [("AMD EPYC", True), ("Intel(R) Xeon(R)", False)])
def test_only_amd_leaves_mkl(monkeypatch, processor, slow):
    monkeypatch.setattr(kernels, "hardware", lambda: f"{processor}, 2 cores")
    assert kernels.mkl_is_slow.__wrapped__() == (slow and torch.backends.mkldnn.is_available())
