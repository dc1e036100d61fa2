"""Write outputs whole or not at all, and never over an input."""

import csv
import json
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from charge_prediction.data.field_names import ID, LABEL, STYLE, TEXT, WEIGHT, plain
from charge_prediction.data.flat import COLUMNS, CSV_HEADER, to_cells, to_columns
from charge_prediction.data.record import Origin, Record
from charge_prediction.errors import InputError

# What a classifier's config.json holds under "kind". Its "files" are the only ones that we may delete.
CLASSIFIER_KIND = "charge-classifier"


def write_records(path: str | Path, records: Iterable[Record], format: str | None = None) -> int:
    """Write as "jsonl", "cail", "csv" or "parquet"; by default, as the suffix says. Returns how many."""
    write = _WRITERS[output_format(Path(path), format)]
    count = 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in records:
            count += 1
            yield record

    with atomic_file(path) as temporary:
        write(temporary, counted())
    return count


def output_format(path: Path, format: str | None) -> str:
    """The format that `write_records` will use, so that a command can fail before its work."""
    suffix = path.suffix.lower()
    if format is None and suffix in (".xlsx", ".xls", ".tsv", ".gz"):
        raise InputError(f"{suffix} files are read but not written; name a .csv, .jsonl or .parquet file", path)
    if format is not None and format not in _WRITERS:
        raise InputError(f"the format {format!r} is unknown; choose from {', '.join(_WRITERS)}")
    return format or {".csv": "csv", ".parquet": "parquet"}.get(suffix, "jsonl")


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Give a temporary path to write to, which takes the name `path` if the block ends well."""
    path = Path(path)
    if path.is_dir():
        raise InputError("this is a folder; name a file to write", path)
    if is_stream(path):
        yield path
        return
    target = path.resolve()
    with _beside(target, path, Path.touch) as temporary:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


@contextmanager
def atomic_folder(path: str | Path) -> Iterator[Path]:
    """Give a temporary folder to fill, which takes the name `path` if the block ends well.

    A folder already there is replaced only if it is empty or holds a classifier of ours and nothing else.
    """
    path = Path(path)
    check_replaceable(path)
    target = path.resolve()
    with _beside(target, path, Path.mkdir) as temporary:
        yield temporary
        check_replaceable(path)
        if not target.exists():
            temporary.rename(target)
            return
        shutil.copymode(target, temporary)
        old = target.rename(temporary.with_suffix(".old"))
        try:
            temporary.rename(target)
        except BaseException:
            old.rename(target)
            raise
        shutil.rmtree(old)


def check_replaceable(path: Path) -> None:
    """Raise what `atomic_folder` would, so that a command can fail before its work."""
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError("this is a file; name a folder to write", path)
    if path.samefile(Path.cwd()):
        raise InputError("this is the current folder, which cannot be replaced; name a folder inside it", path)
    if others := sorted({entry.name for entry in path.iterdir()} - _classifier_files(path)):
        raise InputError(f"the folder holds other files, such as {others[0]!r}; name a new or empty one", path)


def refuse_overwrite(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Raise `InputError` if an output is an input, under any name, or is a folder that holds one."""
    sources = [Path(source) for source in inputs if source is not None and Path(source).exists()]
    for output in (Path(output) for output in outputs if output is not None):
        if not (output.is_file() or output.is_dir()):
            continue
        for source in sources:
            if output.samefile(source):
                raise InputError(f"this output is also the input {source}; name another", output)
            if any(map(output.samefile, [*source.resolve().parents, *source.parent.resolve().joinpath("_").parents])):
                raise InputError(f"this output folder holds the input {source}; name another", output)
            if source.is_dir() and output.is_file() and any(map(source.samefile, output.resolve().parents)):
                raise InputError(f"this output is a file of the input folder {source}; name another", output)


def is_stream(path: Path) -> bool:
    """A device or pipe is written in place. So is /dev/stdout when the shell points it at a file."""
    return path.exists() and (
        not (path.is_file() or path.is_dir()) or path == Path("/dev/stdout") or path.parent == Path("/dev/fd")
    )


@contextmanager
def _beside(target: Path, shown: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A temporary name in the target's folder. On failure it goes, with the folders that were made for it."""
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    made = [parent for parent in target.parents if not parent.exists()]
    try:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            create(temporary)
        except (FileExistsError, NotADirectoryError):
            raise InputError("cannot be written: one of its folders is a file", shown) from None
        except OSError as error:
            raise InputError(f"cannot be written: {(error.strerror or str(error)).lower()}", shown) from None
        yield temporary
    except BaseException:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        elif temporary.exists():
            temporary.unlink()
        for parent in made:
            if parent.is_dir() and not any(parent.iterdir()):
                parent.rmdir()
        raise


def _classifier_files(folder: Path) -> set[str]:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        return set(config["files"]) if config["kind"] == CLASSIFIER_KIND else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _as_ours(record: Record) -> dict[str, Any]:
    return record.model_dump(mode="json")


def _as_cail(record: Record) -> dict[str, Any]:
    """CAIL's two keys, and beside them whatever else is needed to read the record back."""
    ours = _as_ours(record)
    extra = ours["extra"]
    meta = extra.pop("meta") if isinstance(extra.get("meta"), dict) else {}
    row = {"fact": record.text, "meta": meta | {"accusation": record.charges}, "id": record.id}
    defaults = {"style": "plls", "weight": 1.0, "origin": Origin().model_dump()}
    row |= {name: ours[name] for name, default in defaults.items() if ours[name] != default}
    # A field that a reader would take for the text or the charge stays apart.
    reserved = frozenset().union(*TEXT, *LABEL, *ID, *STYLE, *WEIGHT, {"meta", "origin", "extra"})
    apart = {name: extra.pop(name) for name in list(extra) if plain(name) in reserved}
    return row | extra | ({"extra": apart} if apart else {})


def _write_lines(layout: Callable[[Record], dict[str, Any]], path: Path, records: Iterator[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            file.write(json.dumps(layout(record), ensure_ascii=False).translate(_LINE_BREAKS) + "\n")


def _write_csv(path: Path, records: Iterator[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(CSV_HEADER)
        csv.writer(file).writerows(map(to_cells, records))


def _write_parquet(path: Path, records: Iterator[Record]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema(dict.fromkeys(COLUMNS, pa.string()) | {"charges": pa.list_(pa.string()), "weight": pa.float64()})
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        while rows := [to_columns(record) for record in islice(records, _ROW_GROUP)]:
            writer.write_table(pa.Table.from_pylist(rows, schema))


_WRITERS: dict[str, Callable[[Path, Iterator[Record]], None]] = {
    "jsonl": partial(_write_lines, _as_ours),
    "cail": partial(_write_lines, _as_cail),
    "csv": _write_csv,
    "parquet": _write_parquet,
}
_ROW_GROUP = 10_000
# Legal inside a JSON string, but str.splitlines() and some editors break the line there.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
