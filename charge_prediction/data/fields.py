"""Turn one row, of whatever layout, into a record."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from charge_prediction.data import field_names
from charge_prediction.data.charges import canonical, known_charges, split_charges
from charge_prediction.data.cleaning import clean, join_sentences
from charge_prediction.data.limits import MAX_DEPTH, MAX_TEXT, TOO_DEEP, TOO_LONG
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_VALUE = {"", "-", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True)
class ReadOptions:
    """What the user says of a file. Whatever is left out is worked out from its content.

    With `on_error`, a bad record is skipped, and that function gets the error and the record as the file has it.
    """

    text_field: str | None = None
    label_field: str | None = None
    encoding: str | None = None
    on_error: Callable[[InputError, Any], None] | None = field(default=None, repr=False, compare=False)


def to_record(row: Any, options: ReadOptions, *, style: str, labelled: bool, name: str, folder: str) -> Record:
    """A row without an id is called `name`, with a hash of that, its `folder` and its text."""
    fields = as_fields(row)
    # Our own records are taken as they stand, so that writing and reading change nothing.
    ours = fields.keys() == Record.model_fields.keys() and isinstance(fields["origin"], dict)
    text = _take_text(fields, options.text_field)
    if not ours:
        text = clean(text)
    if not text.strip():
        raise InputError("the text is empty")
    charges = take_charges(fields, options.label_field, required=labelled)
    digest = hashlib.sha256(f"{folder}/{name}/{text}".encode(errors="backslashreplace")).hexdigest()[:8]
    values = {
        "id": _take_id(fields) or f"{name}-{digest}",
        "text": text,
        "charges": charges,
        "style": _take_style(fields) or style,
        "weight": _take_weight(fields),
    }
    if isinstance(fields.get("origin"), dict) and "kind" in fields["origin"]:
        values["origin"] = fields.pop("origin")
    # Where the two share a name, "extra" stays a field of its own, so that neither value is lost.
    mergeable = isinstance(fields.get("extra"), dict) and not fields["extra"].keys() & (fields.keys() - {"extra"})
    carried = fields.pop("extra") if mergeable else {}
    try:
        return Record.model_validate(values | {"extra": carried | fields})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def as_fields(row: Any) -> dict[str, Any]:
    _check_values(row)
    if isinstance(row, dict):
        # A copy, since fields are taken out of it and a bad row is reported whole.
        return {name: dict(value) if isinstance(value, dict) else value for name, value in row.items()}
    if isinstance(row, str):
        return {"text": row}
    if isinstance(row, list) and len(row) == 2:
        charge, text = row
        if isinstance(text, str) and canonical(text) in known_charges() and len(str(charge)) > len(text) + 1:
            charge, text = text, charge
        return {"charge": charge, "text": text}
    raise InputError(f"a record is an object, a text or a [charge, text] pair, not {_kind(row)}")


def has_field(fields: dict[str, Any], asked: str) -> bool:
    names = list(_places(fields, nested=True))
    wanted = field_names.plain(asked)
    return any(field_names.plain(name) == wanted or name.endswith(f".{asked}") for name in names)


def take_charges(fields: dict[str, Any], asked: str | None, *, required: bool) -> list[str]:
    """Remove the charges from `fields`. CAIL's are one level down, in meta.accusation."""
    places = _places(fields, nested=asked is not None)
    name = _choose(list(places), asked, field_names.LABEL, "--label-field")
    if name is None:
        if required or asked:
            wanted = f"no field {asked!r}" if asked else "no charge field"
            raise InputError(f"{wanted} among {field_names.listed(list(places))}; name one with --label-field")
        return []
    holder, key = places[name]
    value = holder.pop(key)
    if holder is not fields and not holder:
        del fields[name.removesuffix(f".{key}")]
    if isinstance(value, str):
        charges = [] if value.strip().lower() in _NO_VALUE else split_charges(value)
    else:
        labels = value if isinstance(value, list) else [] if value is None else [value]
        if wrong := [label for label in labels if type(label) not in (str, int)]:
            raise InputError(f"a charge in {name!r} is {_kind(wrong[0])}, not a name")
        charges = [str(label) for label in labels if str(label).strip()]
    if required and not charges:
        raise InputError(f"the record has no charge in {name!r}")
    return charges


def _places(fields: dict[str, Any], *, nested: bool) -> dict[str, tuple[dict[str, Any], str]]:
    places = {name: (fields, name) for name in fields}
    for name, inner in fields.items():
        if isinstance(inner, dict) and (nested or name.lower() == "meta"):
            places |= {f"{name}.{key}": (inner, key) for key in inner}
    return places


def _choose(names: list[str], asked: str | None, ranks: list[frozenset[str]], flag: str) -> str | None:
    """One flag serves all the files of a command, so a file without that field falls back on the usual names."""
    if asked is not None:
        inner = [name for name in names if name.endswith(f".{asked}")]
        if found := field_names.choose(names, asked, ranks, flag) or next(iter(inner), None):
            return found
    return field_names.choose(names, None, ranks, flag)


def _take_text(fields: dict[str, Any], asked: str | None) -> str:
    places = _places(fields, nested=asked is not None)
    name = _choose(list(places), asked, field_names.TEXT, "--text-field")
    if name is None:
        wanted = f"no field {asked!r}" if asked else "no text field"
        raise InputError(f"{wanted} among {field_names.listed(list(places))}; name one with --text-field")
    holder, key = places[name]
    text = holder.pop(key)
    if isinstance(text, list) and all(isinstance(sentence, str) for sentence in text):
        text = join_sentences(text)
    if not isinstance(text, str):
        raise InputError(f"the field {name!r} holds {_kind(text)}, not text")
    if len(text) > MAX_TEXT:
        raise InputError(TOO_LONG)
    return text


def _take_id(fields: dict[str, Any]) -> str | None:
    for name in field_names.matching(fields, field_names.ID):
        if type(fields[name]) in (str, int, float):
            value = fields.pop(name)
            # pandas turns a column of whole numbers into floats if one is missing.
            return str(value).removesuffix(".0") if type(value) is float else str(value)
    return None


def _take_style(fields: dict[str, Any]) -> str | None:
    for name in field_names.matching(fields, field_names.STYLE):
        if isinstance(fields[name], str):
            style: str = fields.pop(name)
            return usual if (usual := field_names.plain(style)) in ("plls", "lay") else style
    return None


def _take_weight(fields: dict[str, Any]) -> float:
    for name in field_names.matching(fields, field_names.WEIGHT):
        value = fields.pop(name)
        try:
            weight = 1.0 if value == "" else float(unicodedata.normalize("NFKC", str(value)))
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            shown = "null or NaN" if value is None else repr(value)[:40]
            raise InputError(f"the weight is {shown}; it must be a number, 0 or more")
        return weight
    return 1.0


def _check_values(value: Any, depth: int = 0) -> None:
    """Refuse now what could not be written later."""
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, str):
        if found := _SURROGATE.search(value):
            raise InputError(f"{found[0]!r} is half of a character (a lone surrogate, or a byte that is no text)")
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_values(item, depth + 1)


def _kind(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return {type(None): "null", bool: "true or false", dict: "an object"}.get(type(value), "a number")
