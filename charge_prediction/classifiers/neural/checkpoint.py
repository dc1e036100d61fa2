"""The state of a training run after an epoch, in one safetensors file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn
from torch.optim import Optimizer

from charge_prediction.data.writers import atomic_file
from charge_prediction.errors import InputError


@dataclass
class State:
    """`identity` stands for the corpus and options. `best` holds the weights of the least of the held-out `losses`."""

    identity: str
    network: nn.Module
    optimizers: Sequence[Optimizer]
    epochs: int = 0
    losses: list[float] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        parts = {"weights": self.network.state_dict(), "best": self.best}
        for number, optimizer in enumerate(self.optimizers):
            parts |= {f"optimizer{number}.{index}": state for index, state in optimizer.state_dict()["state"].items()}
        # Cloned, since safetensors refuses tied weights.
        tensors = {f"{part}/{name}": value.cpu().clone() for part in parts for name, value in parts[part].items()}
        notes = {"identity": self.identity, "epochs": str(self.epochs), "losses": json.dumps(self.losses)}
        with atomic_file(path) as temporary:
            safetensors.torch.save_file(tensors, temporary, notes)

    def resume(self, path: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safetensors.safe_open(path, "pt") as file:
                notes = file.metadata() or {}
                if notes.get("identity") != self.identity:
                    raise InputError("this is no checkpoint of this corpus and these options; name a new file", path)
                for key in file.keys():  # noqa: SIM118
                    part, _, name = key.partition("/")
                    parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
        except (OSError, safetensors.SafetensorError):
            raise InputError("this is no checkpoint, or a damaged one; name a new file", path) from None
        self.epochs, self.losses, self.best = int(notes["epochs"]), json.loads(notes["losses"]), parts.get("best", {})
        self.network.load_state_dict(parts["weights"])
        for number, optimizer in enumerate(self.optimizers):
            prefix = f"optimizer{number}."
            state = {int(part.removeprefix(prefix)): parts[part] for part in parts if part.startswith(prefix)}
            optimizer.load_state_dict({"state": state, "param_groups": optimizer.state_dict()["param_groups"]})
