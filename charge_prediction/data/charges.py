"""Charge names: one spelling for each, and several in one cell."""

import re
from functools import cache
from importlib.resources import files

_DECORATION = re.compile(r"""[\[\]【】()（）《》“”"'\s\u200b]""")
# 、 stands inside many names, so it surely parts two only after a final 罪.
_BETWEEN_NAMES = re.compile(r"[;；|,，\n]|(?<=罪)(?<!犯罪)[、/\s]")
_BETWEEN_ASCII_NAMES = re.compile(r"[;|\n]")
_MAYBE_BETWEEN_NAMES = re.compile(r"[、/+\s]+")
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
        names = [canonical(single or double) for single, double in _QUOTED.findall(cell)]
    else:
        pieces = (_BETWEEN_ASCII_NAMES if cell.isascii() else _BETWEEN_NAMES).split(cell)
        names = [name for piece in pieces for name in _as_known_names(piece) or [piece.strip()]]
    return list(dict.fromkeys(filter(None, names)))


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
