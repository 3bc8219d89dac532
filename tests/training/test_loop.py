from itertools import count

import pytest
import torch

from ocr_orient.training import loop

SCHEDULE = loop.Schedule(steps=60, learning_rate=0.2, checks=3)


def fit(run, interrupt_at=None, scores=None):
    torch.manual_seed(0)
    network, calls = torch.nn.Linear(2, 1), count()

    def loss():
        if next(calls) == interrupt_at:
            raise KeyboardInterrupt
        x = torch.randn(16, 2, device=loop.DEVICE)
        return (network(x)[:, 0] - x.sum(1)).square().mean()

    best = loop.train(network, loss, lambda: scores.pop(0) if scores else 0.0, SCHEDULE, run)
    return network.weight.detach().cpu(), best


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    whole, _ = fit(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "parts", interrupt_at=30)
    assert torch.equal(fit(tmp_path / "parts")[0], whole)
    assert whole[0].tolist() == pytest.approx([1, 1], abs=0.05)


def test_the_checkpoint_that_is_best_on_val_is_kept(tmp_path):
    first, best = fit(tmp_path / "first", scores=[9.0, 1.0, 2.0])
    assert best == 9
    assert not torch.equal(first, fit(tmp_path / "last")[0])
