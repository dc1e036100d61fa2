import pytest
import torch

from sc2_core.training.muon import Muon


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_it_steps_as_torchs_muon_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone())
    optimizers = Muon([ours], 0.1, 0.05), torch.optim.Muon([theirs], 0.1, 0.05, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    # torch rounds to bf16.
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
