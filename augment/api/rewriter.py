"""The public `Rewriter`: load once, then call on texts, records or a DataFrame."""

import copy
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.instances import limited
from augment.transfer.llm_settings import LlmSettings
from augment.transfer.rewriter import TransferSettings
from augment.transfer.tally import Tally
from charge_prediction.data import field_names
from charge_prediction.data.limits import MAX_TEXT, TOO_LONG
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from sc2_core.errors import StyleTransferError

_BATCH = 256
_NEW_COLUMNS = ("variant", "passages", "fallbacks")


class Rewriter:
    """Rewrites texts in another style, keeping their facts. The options are those of `augment transfer`."""

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        engine: str = "sc2",
        to: str = "lay",
        keep_boilerplate: bool = False,
        offence_names: bool = True,
        phrases: str | Path | Iterable[str | Path] = (),
        device: str = "auto",
        guard: bool = True,
        like: Iterable[str] = (),
        llm_url: str | None = None,
        llm_model: str | None = None,
        llm_prompt: str | Path = "legal",
    ) -> None:
        files = [phrases] if isinstance(phrases, str | Path) else phrases
        instances = limited(_record(text, "like").text for text in ([like] if isinstance(like, str) else like))
        llm = LlmSettings.of(llm_url, llm_model, llm_prompt)
        folder = None if model is None else Path(model)
        choice = EngineChoice(engine, folder, tuple(map(Path, files)), device=device, like=instances, llm=llm)
        settings = TransferSettings(to=to, keep_boilerplate=keep_boilerplate, offence_names=offence_names, guard=guard)
        try:
            self._rewriter = load_rewriter(choice, settings)
        except StyleTransferError as error:
            raise InputError(str(error)) from None

    def __call__(self, data: Any, *, variants: int = 1, seed: int = 0, text_field: str | None = None) -> Any:
        """Gives a text for a text, a list for texts or records, and a DataFrame for a DataFrame.

        Warns if a passage was kept as it came, or if a rewrite repeats its source or another variant.
        """
        if variants < 1:
            raise InputError("the number of variants must be at least 1")
        # pandas is optional, and whoever has a DataFrame has imported it.
        if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
            column = _text_column(list(data.columns), text_field)
            records = [_record(text, f"the row {row!r}") for row, text in data[column].items()]
            return _as_frame(data, column, self._rewrite(records, variants, seed), variants)
        if text_field is not None:
            raise InputError("text_field names a column, and this is no DataFrame")
        if isinstance(data, Mapping | Path | bytes) or not isinstance(data, Iterable):
            raise InputError(f"give a text, texts, records or a DataFrame, not this {type(data).__name__}")
        items: list[Any] = [data] if isinstance(data, str | Record) else list(data)
        if all(isinstance(item, Record) for item in items):
            for item in items:
                _check(item.text, f"the record {item.id!r}")
            return self._rewrite(items, variants, seed)
        records = [_record(text, f"item {number}") for number, text in enumerate(items)]
        if variants > 1:
            raise InputError("variants of bare texts would fall out of step with labels; give records or a DataFrame")
        texts = [rewrite.text for rewrite in self._rewrite(records, variants, seed)]
        return texts[0] if isinstance(data, str) else texts

    def _rewrite(self, records: Sequence[Record], variants: int, seed: int) -> list[Record]:
        rewriter = copy.copy(self._rewriter)
        rewriter.settings = replace(rewriter.settings, variants=variants, seed=seed)
        batches = (rewriter.rewrite(records[start : start + _BATCH]) for start in range(0, len(records), _BATCH))
        tally = Tally()
        rewrites = list(tally.watch((rewrite for batch in batches for rewrite in batch), lambda done: None))
        if tally.fallbacks or tally.repeats or tally.unchanged:
            warnings.warn(tally.summary(), stacklevel=3)
        return rewrites


def _check(text: Any, place: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{place} holds {text!r:.40}, not a text")
    if not text.strip():
        raise InputError(f"{place}: the text is empty")
    if len(text) > MAX_TEXT:
        raise InputError(f"{place}: {TOO_LONG}")


def _record(text: Any, place: str) -> Record:
    _check(text, place)
    return Record(id=place, text=str(text))


def _text_column(columns: list[Any], asked: str | None) -> Any:
    names = list(map(str, columns))
    if taken := [name for name in names if name in _NEW_COLUMNS]:
        raise InputError(f"the result has a column {taken[0]!r} of its own; rename or drop yours")
    name = field_names.choose(names, None if asked is None else str(asked), field_names.TEXT, "text_field")
    if name is None:
        wanted = "no text column" if asked is None else f"no column {asked!r}"
        raise InputError(f"{wanted} among {field_names.listed(names)}; name one with text_field")
    if names.count(name) > 1:
        raise InputError(f"several columns are called {name!r}")
    return columns[names.index(name)]


def _as_frame(frame: Any, column: Any, rewrites: list[Record], variants: int) -> Any:
    # By position, as an index may repeat.
    result = frame.iloc[[row for row in range(len(frame)) for _ in range(variants)]].copy()
    result[column] = [rewrite.text for rewrite in rewrites]
    return result.assign(
        variant=list(range(1, variants + 1)) * len(frame),
        passages=[rewrite.origin.passages for rewrite in rewrites],
        fallbacks=[rewrite.origin.fallbacks for rewrite in rewrites],
    )
