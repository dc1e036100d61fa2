import pytest
import torch

from sc2_core.errors import StyleTransferError
from sc2_core.hardware import named_device


@pytest.mark.parametrize(("gpus", "auto", "choices"), [(0, "cpu", "auto, cpu"), (1, "cuda", "auto, cpu, cuda, cuda:0")])
def test_a_device_is_chosen_among_those_present(monkeypatch, gpus, auto, choices):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert (named_device("auto").type, named_device("cpu").type) == (auto, "cpu")
    with pytest.raises(StyleTransferError, match=f"no device 'cuda:1' here; choose from {choices}$"):
        named_device("cuda:1")
