"""The manifest beside a hybrid corpus: what it was made from, and how."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from augment.hybrid import summary
from augment.hybrid.corpus import Hybrid, Mix
from charge_prediction.data.readers import ReadOptions
from charge_prediction.data.record import Record
from charge_prediction.data.rejects import Rejects
from charge_prediction.data.source import files_of
from charge_prediction.data.writers import atomic_file, is_stream, output_format, write_records

FORMAT_VERSION = 1

Inputs = Mapping[str, Iterable[Path | None]]


def manifest_path(corpus: Path) -> Path:
    return Path(f"{corpus}.manifest.json")


def write_corpus(
    path: Path,
    hybrid: Hybrid,
    mix: Mix,
    inputs: Inputs,
    reading: ReadOptions,
    format: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> int:
    """Writes the corpus and, unless it goes to a pipe, its manifest. `options` are those that `mix` does not hold."""
    models: Counter[tuple[str | None, str | None, int | None]] = Counter()

    def counted(rewrite: Record) -> Record:
        models[rewrite.origin.engine, rewrite.origin.model, rewrite.origin.seed] += 1
        return rewrite

    # Hugging Face datasets takes its schema from the first 10 MB, so the bulk, which has the fewest fields, goes last.
    records = chain(hybrid.lay, hybrid.glossary, map(counted, hybrid.transferred), hybrid.plls)
    if is_stream(path):
        return write_records(path, records, format)
    files = [entry for role, paths in inputs.items() for given in paths if given for entry in _input(role, given)]
    # Opened first, so that a manifest that cannot be written leaves the earlier corpus in place.
    with atomic_file(manifest_path(path)) as temporary:
        count = write_records(path, records, format)
        manifest = {
            "format_version": FORMAT_VERSION,
            "legal_augment": version("legal-augment"),
            "inputs": files,
            "models": [{"engine": e, "model": m, "seed": s, "rewrites": n} for (e, m, s), n in models.items()],
            "options": _options(mix, reading) | dict(options or {}),
            "counts": {
                "records": count,
                "by_origin": hybrid.sizes,
                "by_charge": summary.counts(hybrid),
                "left_out": hybrid.left_out,
                "rejected": reading.on_error.count if isinstance(reading.on_error, Rejects) else 0,
            },
            "corpus": _file(path, path.name) | {"format": output_format(path, format)},
        }
        text = json.dumps(manifest, ensure_ascii=False, indent=1)
        temporary.write_text(text + "\n", encoding="utf-8", errors="replace")
    return count


def _options(mix: Mix, reading: ReadOptions) -> dict[str, Any]:
    return {
        "labels": None if mix.labels is None else sorted(mix.labels),
        "per_charge": mix.per_charge or None,
        "lay_weight": mix.lay_weight,
        "glossary_weight": mix.glossary_weight if mix.glossary else None,
        # The entries themselves, whichever files they came from.
        "glossary_sha256": hashlib.sha256(ascii(sorted(mix.glossary.items())).encode()).hexdigest(),
        "seed": mix.seed,
        "text_field": reading.text_field,
        "label_field": reading.label_field,
        "encoding": reading.encoding,
        "on_error": "skip" if reading.on_error else "stop",
    }


def _input(role: str, given: Path) -> list[dict[str, Any]]:
    """Names only: a manifest travels with its corpus, and a full path tells of the user's machine."""
    return [{"role": role} | _file(file, file.relative_to(given.parent).as_posix()) for file in files_of(given)]


def _file(path: Path, name: str) -> dict[str, Any]:
    if path == Path("-") or not path.is_file():  # a pipe cannot be read twice
        return {"file": name, "bytes": None, "sha256": None}
    with path.open("rb") as file:
        return {"file": name, "bytes": path.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}
