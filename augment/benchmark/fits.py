"""Trains one classifier and stores its predictions, under a digest of all that decides them."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from augment.benchmark.experiment import Condition
from augment.benchmark.version import code_version, options_version
from charge_prediction.classifiers import classifier_type, new_classifier
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_file
from charge_prediction.errors import InputError


class Outcome(BaseModel):
    """The times cover training alone."""

    predictions: list[str]
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class Learner:
    """A condition's classifier, in a form that a worker process can be sent."""

    condition: str
    classifier: str
    options: Mapping[str, Any]
    seeded: bool
    version: str

    @classmethod
    def of(cls, name: str, condition: Condition) -> "Learner":
        """Raises now what making the classifier would raise later."""
        try:
            new_classifier(condition.classifier, **condition.options)
        except InputError as error:
            raise InputError(f"condition {name!r}: {error}") from None
        try:
            seeded = new_classifier(condition.classifier, **condition.options, seed=0) is not None
        except InputError:
            seeded = False
        version = code_version(classifier_type(condition.classifier).__module__) + options_version(condition.options)
        return cls(name, condition.classifier, condition.options, seeded, version)


@dataclass(frozen=True)
class Fit:
    learner: Learner
    seed: int
    corpus: Sequence[Record]
    unlabelled: Sequence[str]
    test: Sequence[str]
    store: Path

    @cached_property
    def path(self) -> Path:
        digest = hashlib.sha256(ascii((self.learner.version, self.seed, self.unlabelled, self.test)).encode())
        for record in self.corpus:
            # Named one by one, so that a new field of records does not void the stored fits.
            origin = record.origin.kind, record.origin.source_id
            digest.update(ascii((record.id, record.text, record.charges, record.style, record.weight, origin)).encode())
        return self.store / f"{self.learner.classifier}-{digest.hexdigest()[:24]}.json"

    def stored(self) -> Outcome | None:
        """A damaged file counts as none, so the fit is made again."""
        try:
            outcome = Outcome.model_validate_json(self.path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return outcome if len(outcome.predictions) == len(self.test) else None

    def run(self) -> Outcome:
        learner = self.learner
        model = new_classifier(learner.classifier, **learner.options, **({"seed": self.seed} if learner.seeded else {}))
        start, cpu_start = time.perf_counter(), time.process_time()
        try:
            model.fit(self.corpus, self.unlabelled)
        except InputError as error:
            raise InputError(f"condition {learner.condition!r}: {error}") from None
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        outcome = Outcome(predictions=model.predict(self.test), seconds=seconds, cpu_seconds=cpu_seconds)
        with atomic_file(self.path) as temporary:
            temporary.write_text(outcome.model_dump_json() + "\n", encoding="utf-8")
        return outcome
