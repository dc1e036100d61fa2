"""The state of a run in one safetensors file, which is replaced only when its successor is whole."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from sc2_core.errors import StyleTransferError


@dataclass(frozen=True)
class Checkpoint:
    """`history` identifies the setup and each stage begun; a run goes on only where its own starts the same way."""

    step: int
    history: list[str]
    tensors: dict[str, Tensor]

    @classmethod
    def of(cls, step: int, history: list[str], module: nn.Module, optimizers: Sequence[Optimizer]) -> "Checkpoint":
        tensors: dict[str, Tensor] = {f"weights/{name}": value for name, value in module.named_parameters()}
        for number, optimizer in enumerate(optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer{number}/{index}/{name}": value for name, value in state.items()}
        return cls(step, history, tensors)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            with safe_open(path, "pt") as file:
                notes = file.metadata()
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return cls(int(notes["step"]), json.loads(notes["history"]), tensors)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise StyleTransferError(f"{path}: damaged checkpoint: {error}") from error

    def write(self, path: Path) -> None:
        tensors = {name: value.detach().cpu().contiguous() for name, value in self.tensors.items()}
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            file.write(save(tensors, {"step": str(self.step), "history": json.dumps(self.history)}))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)

    def restore_weights(self, module: nn.Module) -> None:
        for name, parameter in module.named_parameters():
            parameter.data.copy_(self.tensors[f"weights/{name}"])

    def restore_optimizers(self, optimizers: Sequence[Optimizer]) -> None:
        for number, optimizer in enumerate(optimizers):
            state: dict[int, dict[str, Tensor]] = {}
            for key, value in self.tensors.items():
                if key.startswith(f"optimizer{number}/"):
                    _, index, name = key.split("/")
                    state.setdefault(int(index), {})[name] = value
            optimizer.load_state_dict({"state": state, "param_groups": optimizer.state_dict()["param_groups"]})
