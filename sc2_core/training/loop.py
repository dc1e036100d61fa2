"""The one training loop: stages in turn, with a log, validation, and checkpoints to resume from."""

import json
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.optim import Optimizer

from sc2_core.errors import StyleTransferError
from sc2_core.hardware import best_device, has_bf16
from sc2_core.settings import Settings
from sc2_core.training.checkpoint import Checkpoint
from sc2_core.training.stage import Stage

CHECKPOINT, LOG = "checkpoint.safetensors", "log.jsonl"


class TrainingSettings(Settings):
    stages: tuple[Stage, ...] = Field(min_length=1)
    seed: NonNegativeInt = 0
    bf16: bool = True
    log_every: PositiveInt = 20
    checkpoint_every: PositiveInt = 100
    validate_every: PositiveInt = 500
    export_every: PositiveInt | None = None

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def uses(self, objective: str) -> bool:
        return any(objective in stage.objectives for stage in self.stages)

    def lasting(self, steps: int) -> "TrainingSettings":
        """The same stages in the same proportions, `steps` long in all. A stage that gets no step is left out."""
        ends = [round(end * steps / self.steps) for end in accumulate(stage.steps for stage in self.stages)]
        stages = [
            stage.model_copy(update={"steps": end - start, "warmup": min(stage.warmup, (end - start) // 4)})
            for stage, start, end in zip(self.stages, [0, *ends], ends, strict=False)
            if end > start
        ]
        return self.model_copy(update={"stages": tuple(stages)})


@dataclass(frozen=True)
class Report:
    """A line of the log. `losses` and `seconds` cover the steps since the line before."""

    step: int
    stage: str
    seconds: float
    losses: dict[str, float]
    validation: dict[str, float] = field(default_factory=dict)
    samples: list[tuple[str, str]] = field(default_factory=list)


class Trainee(nn.Module, ABC):
    """A model with its data and its objectives."""

    @abstractmethod
    def identify(self, stage: Stage) -> str:
        """Changes with anything that would change what the stage learns."""

    @abstractmethod
    def begin(self, stage: Stage) -> None:
        """Freezes what the stage must not change."""

    @abstractmethod
    def forward(self, stage: Stage, rng: random.Random, held_out: bool = False) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss of one step, and its terms. Every choice of data comes from `rng`."""

    @abstractmethod
    def samples(self, stage: Stage) -> list[tuple[str, str]]:
        """A few held-out texts, each with its rewrite."""

    @abstractmethod
    def export(self, folder: Path) -> None:
        """Writes the model as a user would load it."""


def train(
    trainee: Trainee, settings: TrainingSettings, folder: Path, on_step: Callable[[int, Report | None], None]
) -> None:
    """Trains to the end, from the checkpoint in `folder` if there is one, and leaves the model there.

    A step's batches depend only on the seed and the step's number, so a resumed run equals an unbroken one.
    The model as it stood after each earlier stage is left in `stages/NAME`, and with `export_every` in `steps/N`.
    """
    run = _Run(trainee, settings, folder, on_step)
    for number, stage in enumerate(settings.stages):
        run.stage(number, stage)
    if run.accelerator.is_main_process:
        trainee.export(folder)
    run.accelerator.wait_for_everyone()


class _Run:
    def __init__(
        self, trainee: Trainee, settings: TrainingSettings, folder: Path, on_step: Callable[[int, Report | None], None]
    ) -> None:
        self.trainee, self.settings, self.folder, self.on_step = trainee, settings, folder, on_step
        self.bf16 = settings.bf16 and has_bf16(best_device())
        self.history = [f"{settings.seed} {s.model_dump_json()} {trainee.identify(s)}" for s in settings.stages]
        self.checkpoint = Checkpoint.read(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else None
        self.step = 0
        if self.checkpoint:
            if self.history[: len(self.checkpoint.history)] != self.checkpoint.history:
                raise StyleTransferError(
                    f"{folder}: holds a run with another config, corpus or number of steps; name a new folder"
                )
            self.checkpoint.restore_weights(trainee)
            self.step = self.checkpoint.step
        # On several processes, none may wait for the gradient of a weight that the stage freezes or does not use.
        sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
        self.accelerator = Accelerator(cpu=best_device().type == "cpu", kwargs_handlers=[sharing])
        self.model = self.accelerator.prepare(trainee)
        if self.accelerator.is_main_process:
            folder.mkdir(parents=True, exist_ok=True)
            self._rewind_log()

    def stage(self, number: int, stage: Stage) -> None:
        settings = self.settings
        first = sum(earlier.steps for earlier in settings.stages[:number])
        last = first + stage.steps
        if self.step >= last:
            return
        self.trainee.begin(stage)
        optimizers = stage.optimizers(self.trainee)
        if self.checkpoint and self.step > first:
            self.checkpoint.restore_optimizers(optimizers)
        self.checkpoint = None
        recent: list[dict[str, float]] = []
        since = time.monotonic()
        while self.step < last:
            recent.append(self._learn(stage, optimizers, stage.rate_at(self.step - first)))
            self.step += 1
            if not self.accelerator.is_main_process:
                continue
            report = None
            validating = self.step == last or self.step % settings.validate_every == 0
            if validating or self.step % settings.log_every == 0:
                seconds = round(time.monotonic() - since, 2)
                report = Report(
                    self.step, stage.name, seconds, _means(recent), *self._validate(stage) if validating else ()
                )
                with (self.folder / LOG).open("a", encoding="utf-8") as log:
                    log.write(json.dumps(asdict(report), ensure_ascii=False) + "\n")
                recent, since = [], time.monotonic()
            if self.step == last and last < settings.steps:
                self.trainee.export(self.folder / "stages" / stage.name)
            if settings.export_every and self.step % settings.export_every == 0:
                self.trainee.export(self.folder / "steps" / str(self.step))
            if self.step == last or self.step % settings.checkpoint_every == 0:
                state = Checkpoint.of(self.step, self.history[: number + 1], self.trainee, optimizers)
                state.write(self.folder / CHECKPOINT)
            self.on_step(self.step, report)

    def _learn(self, stage: Stage, optimizers: Sequence[Optimizer], rate: float) -> dict[str, float]:
        rng = random.Random(f"{self.settings.seed} {self.step} {self.accelerator.process_index}")
        torch.manual_seed(rng.getrandbits(32))
        self.trainee.train()
        with self._autocast():
            loss, terms = self.model(stage, rng)
        if not loss.isfinite():
            raise FloatingPointError(f"the loss is {loss.item()} at step {self.step + 1}; lower the learning rate")
        self.accelerator.backward(loss)
        if not self.accelerator.clip_grad_norm_(self.trainee.parameters(), 1.0).isfinite():
            raise FloatingPointError(f"the gradient is not finite at step {self.step + 1}; lower the learning rate")
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        return {name: value.item() for name, value in terms.items()}

    @torch.no_grad()
    def _validate(self, stage: Stage) -> tuple[dict[str, float], list[tuple[str, str]]]:
        self.trainee.eval()
        with self._autocast():
            batches = [self.trainee(stage, random.Random(batch), held_out=True)[1] for batch in range(8)]
        return _means([{name: v.item() for name, v in terms.items()} for terms in batches]), self.trainee.samples(stage)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.accelerator.device.type, torch.bfloat16, enabled=self.bf16)

    def _rewind_log(self) -> None:
        """Drops what was logged after the checkpoint, a half-written line included: those steps are done again."""
        log = self.folder / LOG
        lines = log.read_bytes().split(b"\n")[:-1] if self.step and log.exists() else []
        log.write_bytes(b"".join(line + b"\n" for line in lines if json.loads(line)["step"] <= self.step))


def _means(steps: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: round(sum(step[name] for step in steps) / len(steps), 5) for name in steps[0]}
