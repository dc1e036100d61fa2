"""Finds the words that negate an act or give its intent."""

import re
from typing import NamedTuple


class Cue(NamedTuple):
    """A rewrite must keep a `firm` cue. Any other may answer for a firm one (知道 for 明知), or come and go."""

    start: int
    end: int
    meaning: str
    firm: bool


# These hold a negative character and negate nothing.
_PLAIN = (
    "没收(?![到过钱下取回])|[淹沉出吞埋覆罚隐]没|无锡|无为[县市]|无棣|无极|无线|无人机|无论|无非|无数|无奈|无聊|无名指|无缝|"
    "未来(?![得到过])|未央|非常|非但|非洲|[南除是]非(?![法机])|非[要得]|为非作歹|"
    "不久|不仅|不但|不光|不过(?![户问来去])|不断|不停(?![车下止])|不料|不少(?!于)|不论|不管(?=[是怎多什])|不时|不禁|不外乎|不锈钢|"
    "不动产|不干胶|不粘锅|不一会|不多[时久]|不好意思|不得不|不得已|不已|不讳|不然|不错|差不多|对不起|了不起|要不(?![到回])|"
    "不等(?![^\\W的])|(?<=[元克斤个次月年])不等|[忍禁]不住|恨不得|不由得|动不动|说不定|没过?多久|没过?一会|没[想料]到|(?P<verb>[是有能要会可该])[不没](?P=verb)"
)
_GROUPS = {
    ("careless", True): "不慎|过失|一?不小心|一?不留神|失手|疏忽(?:大意)?|无意(?:中|间|之中)|不是故意|[并绝]?非故意",
    ("careless", False): "大意|粗心|意外|失误|误(?=[伤将把杀])",
    ("deliberate", True): "故意|蓄意|存心|成心",
    ("deliberate", False): "有意(?![见思识向义])|刻意|特意|恶意|诚心",
    ("knowing", True): "明知(?!道)|明明?知道|明明清楚|心知肚明",
    ("knowing", False): "知道|知情|知晓|知悉|晓得|清楚|明白",
    # Words with a negative inside, which lay writers put in many ways, and verbs that imply one.
    ("negation", False): (
        "无缘无故|非法|不法|不备|无业|无效|无故|无端|无辜|无偿|不特定|不明(?!知)|不详|不良|不正当|不当|不幸|不治|不满(?![\\d一二三四五六七八九十足])|不和(?![^\\W])|"
        "不适(?![用合])|不同(?!意)|不远|不止|不顾|不安(?![全装排])|不耐烦|不对劲|无事生非|不省人事|难以|失败|禁止|缺[乏少]|拒(?![不绝])"
    ),
    ("negation", True): "拒不|拒绝|否认|没有|未曾|未能|没能|未予|不予|无法|没办法|没法|[不未没无非勿]",
}
_MEANINGS = {f"cue{index}": meaning for index, meaning in enumerate(_GROUPS)}
_CUE = re.compile(
    "(?=[不未没无非勿拒否难失禁缺过一疏并绝大粗意误故蓄存成有刻特恶诚明心知晓清淹沉出吞埋覆罚隐南除是为差对了要忍恨动说能会可该])"
    f"(?:{_PLAIN}|" + "|".join(f"(?P<{name}>{_GROUPS[meaning]})" for name, meaning in _MEANINGS.items()) + ")"
)
# 经过失主 holds no 过失, 事故意外 no 故意, and 查明知情人 no 明知.
_ACROSS_WORDS = re.compile("(?<=[经通超])过失|(?<=事)故意|(?<=[查证说声])明知|(?<=[造形完构])成心|(?<=[保储])存心")


def find_cues(text: str) -> list[Cue]:
    return [
        Cue(*match.span(), *_MEANINGS[match.lastgroup])
        for match in _CUE.finditer(text)
        if match.lastgroup in _MEANINGS and not _ACROSS_WORDS.match(text, match.start())
    ]
