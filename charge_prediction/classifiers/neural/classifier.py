"""A neural network behind the interface of every charge classifier."""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from pydantic import ValidationError

from charge_prediction.classifiers.config import Config, read_config
from charge_prediction.classifiers.neural.compact import CompactEncoder
from charge_prediction.classifiers.neural.encoder import Encoder
from charge_prediction.classifiers.neural.examples import Examples
from charge_prediction.classifiers.neural.network import Network
from charge_prediction.classifiers.neural.settings import COMPACT, Settings
from charge_prediction.classifiers.neural.training import logits_of, train
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_folder
from charge_prediction.errors import InputError

_BATCH = 512
_WEIGHTS_FILE = "model.safetensors"
# They belong to a run and not to its model.
_PLACES = {"checkpoint", "cache"}

_CARD = """# Neural charge classifier

Predicts one of {charges} charges (see `config.json`) from a Chinese description of facts.

- Method: {title}. Encoder: {encoder}.
- Training data: supplied by whoever trained it. The folder holds none of its texts.
- Use: `charge-prediction predict FOLDER --text TEXT`. Score it on your own texts with `charge-prediction evaluate`.
- Limits: it always names one of its charges, even where a text tells of no crime. Its probabilities rank the
  charges and are not calibrated. A prediction is no legal advice.
"""


class NeuralClassifier:
    """Trains an encoder plainly. A method is a subclass that names its own settings and network."""

    name: ClassVar[str] = "neural"
    title: ClassVar[str] = "cross-entropy alone"
    settings_type: ClassVar[type[Settings]] = Settings
    network_type: ClassVar[type[Network]] = Network

    def __init__(self, **options: Any) -> None:
        self._settings = self._checked(options)
        self._knowledge: dict[str, Any] | None = self.network_type.knowledge(self._settings)
        self._fitted: Network | None = None
        self._charges: list[str] = []
        self.held_out_losses: list[float] = []

    @property
    def charges(self) -> list[str]:
        return list(self._charges)

    def fit(self, records: Iterable[Record], unlabelled: Iterable[str | Record] = ()) -> Self:
        """Records of the style `lay` are the target domain. `unlabelled` texts only show which terms are common."""
        settings, examples = self._settings, Examples.of(records)
        others = [text if isinstance(text, str) else text.text for text in unlabelled]
        known = self.network_type.knowledge(settings) if self._knowledge is None else self._knowledge
        knowledge = [known.get(charge) for charge in examples.charges]
        if known and not any(knowledge):
            raise InputError(f"the table that {self.name!r} reads has none of these charges; name one that has them")
        arrays = [array.tolist() for array in (examples.labels, examples.lay, examples.weights, examples.families)]
        run = self.name, settings.model_dump(exclude=_PLACES), examples.charges, examples.texts, arrays
        identity = hashlib.sha256(ascii((run, others, knowledge)).encode()).hexdigest()
        with torch.random.fork_rng():
            torch.manual_seed(settings.seed)
            network = self.network_type(_new_encoder(settings, examples, others), len(examples.charges), settings)
            network.learn_from(knowledge, examples.charges)
            self.held_out_losses = train(network, examples, settings, identity)
        self._fitted, self._charges = network, examples.charges
        return self

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self._charges[best] for best in self.predict_proba(texts).argmax(axis=1)]

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        if isinstance(texts, str):
            raise TypeError("give a list of texts, not one text")
        network, remaining = self._network, iter(texts)
        logits = [torch.empty(0, len(self._charges))]
        while batch := list(islice(remaining, _BATCH)):
            logits.append(logits_of(network, [network.encoder.prepare(text) for text in batch]).cpu())
        return torch.cat(logits).double().softmax(dim=1).numpy()

    def save(self, folder: str | Path) -> None:
        network = self._network
        # Cloned, since safetensors refuses tied weights.
        weights = {name: value.cpu().clone().contiguous() for name, value in network.state_dict().items()}
        options = self._settings.model_dump(mode="json", exclude=_PLACES)
        card = _CARD.format(charges=len(self._charges), title=self.title, encoder=self._settings.encoder)
        with atomic_folder(folder) as temporary:
            (temporary / _WEIGHTS_FILE).write_bytes(safetensors.torch.save(weights))
            (temporary / "README.md").write_text(card, encoding="utf-8")
            network.encoder.write(temporary)
            files = sorted(["config.json", *(entry.name for entry in temporary.iterdir())])
            settings = options | {"held_out_losses": self.held_out_losses}
            Config(classifier=self.name, files=files, charges=self._charges, settings=settings).write(temporary)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config, path = read_config(Path(folder)), Path(folder) / _WEIGHTS_FILE
        # Not through __init__, which reads files that only training needs.
        classifier = cls.__new__(cls)
        classifier.held_out_losses = config.settings.pop("held_out_losses", [])
        options = {name: value for name, value in config.settings.items() if name not in _PLACES}
        classifier._settings = settings = cls._checked(options, Path(folder) / "config.json")
        try:
            weights = safetensors.torch.load(path.read_bytes())
        except OSError as error:
            raise InputError(f"the weights cannot be read: {(error.strerror or str(error)).lower()}", path) from None
        except safetensors.SafetensorError as error:
            raise InputError(f"the weights are damaged ({error})", path) from None
        try:
            with torch.random.fork_rng():
                network = cls.network_type(
                    _saved_encoder(Path(folder), settings, weights), len(config.charges), settings
                )
            network.load_state_dict(weights)
        except (KeyError, RuntimeError):
            raise InputError("the weights do not fit the charges and settings in config.json", path) from None
        classifier._fitted, classifier._charges, classifier._knowledge = network, config.charges, None
        return classifier

    @classmethod
    def _checked(cls, options: Mapping[str, Any], path: Path | None = None) -> Settings:
        if unknown := options.keys() - cls.settings_type.model_fields.keys():
            names = ", ".join(cls.settings_type.model_fields)
            raise InputError(f"the classifier {cls.name!r} has no option {min(unknown)!r}; choose from {names}", path)
        try:
            return cls.settings_type.model_validate(options)
        except ValidationError as error:
            first = error.errors()[0]
            which = f"the option {first['loc'][0]!r}" if first["loc"] else "the options"
            raise InputError(f"{which} of {cls.name!r}: {first['msg'].removeprefix('Value error, ')}", path) from None

    @property
    def _network(self) -> Network:
        if self._fitted is None:
            raise RuntimeError("the classifier is not fitted; call fit() or load_classifier()")
        return self._fitted


def _new_encoder(settings: Settings, examples: Examples, unlabelled: list[str]) -> Encoder:
    if settings.encoder == COMPACT:
        # Each text counts once, or repeating a corpus would change its IDF.
        weights = dict.fromkeys(unlabelled, 0.0)
        for text, weight in zip(examples.texts, examples.weights.tolist(), strict=True):
            weights[text] = weights.get(text, 0) + weight
        return CompactEncoder.start(settings, list(weights), list(weights.values()))
    from charge_prediction.classifiers.neural.pretrained import PretrainedEncoder  # slow to import

    return PretrainedEncoder.start(settings)


def _saved_encoder(folder: Path, settings: Settings, weights: Mapping[str, torch.Tensor]) -> Encoder:
    if settings.encoder == COMPACT:
        return CompactEncoder(len(weights["encoder.terms"]), settings.width)
    from charge_prediction.classifiers.neural.pretrained import PretrainedEncoder

    return PretrainedEncoder.read(folder, settings)
