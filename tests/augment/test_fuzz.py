"""The fact finder and the splitters together, on text that no court wrote."""

from hypothesis import given, settings
from hypothesis import strategies as st

from augment.facts.find import find_facts
from sc2_core.text.passages import split_passages
from sc2_core.text.sentences import split_sentences

PIECES = [
    *"019１.,，．。！;…:、 \n\r\t\u3000\u2028\x85“”（)某甲张×x*%-/年月日时许元万十一两〇点克余第²①٣𠮷😀\u200d\u0301\0",
    *["被告人", "人民币", "欧阳", "张某", "张三丰", "3.5万元", "1,200.50元", "2015年3月", "毫克/100毫升"],
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join), st.integers(2, 12))
def test_splitting_loses_no_character_and_cuts_no_fact(text, limit):
    facts = find_facts(text)
    document = split_passages(text, facts, limit)
    assert document.join([passage.text for passage in document.passages]) == text
    kept = [passage.text[span.start : span.end] for passage in document.passages for span in passage.protected]
    assert kept == [text[span.start : span.end] for span in facts]
    assert [c for c in "".join(kept) if c in "019１"] == [c for c in text if c in "019１"]
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
