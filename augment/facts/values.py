"""What a fact says, apart from its spelling: 三千元, 3000元 and ３，０００块钱 have one value."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

import cn2an

from augment.facts.numerals import CHINESE_DIGITS

Value = tuple[str, ...]

_NUMBER = re.compile(f"(\\d++(?:\\.\\d++)?+[十百千万亿\\d]*+|[{CHINESE_DIGITS}百千万亿佰仟几数点]++)")
_SCALED = re.compile(r"(\d{1,30}(?:\.\d{1,30})?)([十百千万亿]{0,3})")
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
# 七八 is "seven or eight", which cn2an would read as 78.
_VAGUE = re.compile("[几数]|[一二两三四五六七八九]{2}")
_QUALIFIER = re.compile("大约|大概|左右|前后|将近|接近|以上|以下|[约许近余多来]")
_MEANING = dict.fromkeys(("大约", "大概", "左右", "前后", "约", "许"), "约")
_MEANING |= dict.fromkeys(("将近", "接近", "近"), "近") | dict.fromkeys("余多来", "余")

_SPELLINGS = {
    "money": {"块钱": "元", "块": "元", "圆": "元", "美金": "美元", "港币": "港元", "rmb": "", "¥": "", "某": "元"},
    "quantity": {
        **{
            "千克": "公斤",
            "kg": "公斤",
            "mg": "毫克",
            "g": "克",
            "ml": "毫升",
            "千米": "公里",
            "km": "公里",
            "m": "米",
        },
        **{
            "公分": "厘米",
            "cm": "厘米",
            "mm": "毫米",
            "平方米": "平米",
            "平方": "平米",
            "m2": "平米",
            "立方米": "立方",
        },
        **{"m3": "立方", "个小时": "小时", "周岁": "岁", "名": "个", "位": "个", "人": "个", "株": "棵", "台": "部"},
    },
    "time": {
        **{
            "点钟": "时",
            "点": "时",
            "时半": "时30分",
            "点半": "时30分",
            "号": "日",
            "月份": "月",
            "年年": "年",
            "整": "",
        },
        **{
            "第二天": "次日",
            "翌": "次",
            "当天": "同日",
            "当晚": "同日晚",
            "当": "同",
            "天": "日",
            "○": "〇",
            "月末": "月底",
        },
        **{
            "晚上": "晚",
            "晚间": "晚",
            "夜间": "晚",
            "夜里": "晚",
            "早晨": "早上",
            "早上": "早上",
            "早": "早上",
            "清晨": "早上",
            "的": "",
        },
    },
}
_RESPELL = {
    kind: re.compile("|".join(sorted(map(re.escape, spellings), key=len, reverse=True)))
    for kind, spellings in _SPELLINGS.items()
}
_TIME_PART = re.compile("凌晨|早上|[上中下]午|傍晚|[深半]夜|[上中下]旬|[\\d×x某]+[年月日时分秒]|[同次去今昨][年月日]|.")
_HOURS = {
    **{"凌晨": range(7), "早上": range(4, 11), "上午": range(6, 13), "中午": range(11, 15), "下午": range(12, 20)},
    **{"傍晚": range(16, 21), "晚": range(18, 25), "深夜": range(21, 25), "半夜": range(22, 25)},
}


@lru_cache(maxsize=1 << 16)
def value_of(text: str, kind: str) -> Value:
    """Equal for two spellings of one fact, and unequal where a qualifier differs."""
    text = unicodedata.normalize("NFKC", text)
    if kind in ("party", "number"):
        return (kind, re.sub("[Xx*]", "×", text))
    qualifiers = sorted({_MEANING.get(word, word) for word in _QUALIFIER.findall(text)})
    text = _QUALIFIER.sub("", text.lower()).replace(",", "")
    if kind == "time":
        text = re.sub(r"(\d{4})[-/.](\d+)[-/.](\d+) ?", r"\1年\2月\3日", text)
        text = re.sub(r"(\d+):(\d+)分?", r"\1时\2分", text)
    text = _RESPELL[kind].sub(lambda match: _SPELLINGS[kind][match[0]], text)
    text = re.sub("[到\\-—~]", "至", text)
    text = _NUMBER.sub(lambda match: _number(match[0]), re.sub("百分之(.+)", r"\1%", text))
    if kind == "time":
        return (kind, *_time_parts(text), *qualifiers)
    return (kind, text.removesuffix("元") if kind == "money" else text, *qualifiers)


def is_part_of(time: Value, whole: Value) -> bool:
    """Whether one time is a coarser telling of another: 2015年3月 or 3月2日晚 of 2015年3月2日22时许."""
    if time[0] != "time" or whole[0] != "time":
        return False
    hours = [int(part[:-1]) for part in whole if re.fullmatch(r"\d{1,2}时", part)]
    for period in _HOURS.keys() & set(time) - set(whole):
        if not any(hour in _HOURS[period] for hour in hours):
            return False
    told, full = ([part for part in value[1:] if part not in _HOURS] for value in (time, whole))
    for start in range(len(full) - len(told) + 1):
        rest = full[start + len(told) :]
        if full[start : start + len(told)] == told and not (told and rest and rest[0] in ("约", "近", "余")):
            return True
    return False


def _number(text: str) -> str:
    if match := _SCALED.fullmatch(text):
        number = Fraction(match[1])
        for scale in match[2]:
            number *= _SCALES[scale]
        return str(number)
    is_year = len(text) == 4 and set(text) <= set("〇零一二三四五六七八九")
    if len(text) > 30 or (_VAGUE.search(text) and not is_year):
        return text
    try:
        return str(Fraction(str(cn2an.cn2an(text.replace("〇", "零"), "smart"))))
    except (ValueError, KeyError, IndexError):
        # No well-formed number; it can still be compared to the letter.
        return text


def _time_parts(text: str) -> list[str]:
    """The year, month and so on, with hours on the 24-hour clock."""
    parts = _TIME_PART.findall(text)
    for index, part in enumerate(parts[1:], 1):
        if re.fullmatch(r"\d{1,2}时", part) and int(part[:-1]) + 12 in _HOURS.get(parts[index - 1], ()):
            parts[index] = f"{int(part[:-1]) + 12}时"
    return parts
