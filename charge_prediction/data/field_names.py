"""Which field holds what. Names are matched whatever their case, width or spacing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from charge_prediction.errors import InputError


def _ranks(*ranks: str) -> list[frozenset[str]]:
    return [frozenset(rank.split()) for rank in ranks]


# A name of the first rank wins over one of the second; two of one rank are ambiguous.
TEXT = _ranks(
    "text fact facts justice factdescription "
    "事实 案情 犯罪事实 案件事实 基本案情 案情描述 事实描述 案情简介 简要案情 文本 正文",
    "content description body sentence question 内容 描述 案件描述 问题",
    "案情摘要 案情概要 案情介绍 主要案情 案情经过 案件经过 事实经过 事情经过 案件情况 案件简介 案件内容 审理查明",
)
LABEL = _ranks(
    "charges charge accusation accusations metaaccusation 罪名",
    "casecause crime accu 案由 指控罪名 判决罪名 涉嫌罪名",
    "label labels 标签",
)
ID = _ranks("id", "caseid 编号 案件编号")
STYLE = _ranks("style")
WEIGHT = _ranks("weight 权重")

_IGNORED = re.compile(r"[\s_.:*\u200b-]")
# As in 案情（必填）. Not for other names: "weight (g)" is no training weight.
_REMARK = re.compile(r"\([^()]*\)$")
_MAY_HAVE_A_REMARK = frozenset().union(*TEXT, *LABEL)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    name = _IGNORED.sub("", unicodedata.normalize("NFKC", name)).casefold()
    return bare if (bare := _REMARK.sub("", name)) in _MAY_HAVE_A_REMARK else name


def matching(names: Iterable[str], ranks: Sequence[frozenset[str]]) -> list[str]:
    """The names of the best rank that has any."""
    names = list(names)
    return next((found for rank in ranks if (found := [name for name in names if plain(name) in rank])), [])


def choose(names: Sequence[str], asked: str | None, ranks: Sequence[frozenset[str]], flag: str) -> str | None:
    """The field that was asked for with `flag`, or else the one with a usual name."""
    if asked in names:
        return asked
    found = matching(names, ranks if asked is None else [frozenset([plain(asked)])])
    if len(found) > 1:
        raise InputError(f"{listed(found)} could each be meant; choose with {flag} (the fields are {listed(names)})")
    return found[0] if found else None


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:30])
    return f"{shown} and {len(names) - 30} more" if len(names) > 30 else shown or "none"
