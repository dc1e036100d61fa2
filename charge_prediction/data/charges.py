"""Charge names: one spelling for each, and several in one cell."""

import json
import re
from functools import cache
from importlib.resources import files

_DECORATION = re.compile(r"""[\[\]【】()（）《》“”"'。\s\u200b]""")
_SURELY_BETWEEN_NAMES = re.compile(r"[;；|\n]")
# 、 stands inside many names, so it parts unknown ones only after a final 罪. Nothing parts a remark in brackets.
_LIKELY_BETWEEN_NAMES = re.compile(r"(?:[,，]|(?<=罪)(?<!犯罪)[、/／\s])(?![^(（【《]{0,30}[)）】》])")
_MAYBE_BETWEEN_NAMES = re.compile(r"[、,，/／+＋\s]+|(?<=罪)(?<!犯罪)(?:以及|[和及与])?(?=\w)")
_MOST_PARTS_IN_A_NAME = 10
_QUOTED_LIST = re.compile(r"""\[\s*(?:(?:'[^']*'|"[^"]*")\s*(?:,\s*)?)*\]""")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


@cache
def known_charges() -> frozenset[str]:
    """The canonical names: CAIL's 202, and two more that NCCP uses."""
    return frozenset(files(__package__).joinpath("charges.txt").read_text(encoding="utf-8").split())


def canonical(label: str) -> str:
    """The table's spelling of a charge. A label that is not in the table is kept, less the space around it."""
    return _look_up(label) or label.strip()


def split_charges(cell: str) -> list[str]:
    """The canonical charges that one cell names, in order."""
    cell = cell.strip()
    if name := _look_up(cell):
        return [name]
    if _QUOTED_LIST.fullmatch(cell):  # how pandas writes a list
        names = [canonical(single or _unescaped(double)) for single, double in _QUOTED.findall(cell)]
    else:
        names = [name for piece in _SURELY_BETWEEN_NAMES.split(cell) for name in _names_in(piece)]
    if not known_charges().isdisjoint(names):  # a stray mark beside a charge is no label of the user's own
        names = [name for name in names if any(map(str.isalnum, name))]
    return list(dict.fromkeys(filter(None, names)))


def _unescaped(quoted: str) -> str:
    """`json.dumps` writes Chinese as escapes."""
    try:
        name: str = json.loads(f'"{quoted}"')
        return name.encode().decode()
    except ValueError:
        return quoted


def _names_in(piece: str) -> list[str]:
    parts = [piece] if piece.isascii() else _LIKELY_BETWEEN_NAMES.split(piece)
    return _as_known_names(piece) or [name for part in parts for name in _as_known_names(part) or [canonical(part)]]


def _look_up(label: str) -> str | None:
    name = _DECORATION.sub("", label).replace("，", "、").replace(",", "、").removesuffix("罪")
    # The statute has been printed with both 账簿 and 帐簿.
    name = name.replace("账簿", "帐簿")
    return name if name in known_charges() else None


def _as_known_names(piece: str) -> list[str]:
    """Read the whole piece as a run of known names, longest first, or give nothing."""
    parts = list(filter(None, _MAYBE_BETWEEN_NAMES.split(piece)))
    names, start = [], 0
    while start < len(parts):
        for end in range(min(len(parts), start + _MOST_PARTS_IN_A_NAME), start, -1):
            if name := _look_up("、".join(parts[start:end])):
                names.append(name)
                start = end
                break
        else:
            return []
    return names
