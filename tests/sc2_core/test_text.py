import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sc2_core.engine import Passage, Span
from sc2_core.text.characters import CharacterTokenizer, common_characters
from sc2_core.text.passages import split_passages
from sc2_core.text.pieces import PieceTokenizer
from sc2_core.text.sentences import split_sentences, unit_ends

properties = settings(derandomize=True, deadline=None, database=None, max_examples=150)
LETTERS = "山水风ab12𠮷。！；…，、”）.,: "
TEXTS = st.text(st.sampled_from(LETTERS + "\n\r\t\u3000\u2028\x85\x1c"), max_size=60) | st.text(max_size=30)


@st.composite
def with_spans(draw, texts=TEXTS):
    text = draw(texts)
    edges = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    pairs = zip(edges[::2], edges[1::2], strict=False)
    return Passage(text, tuple(Span(start, end, "money") for start, end in pairs if start < end))


def without_space(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    "sentences",
    [
        ["他走了。", "真的吗？！", "是的；", "也许……", "完"],
        ["他说：“还钱。”", "随后离开。"],
        ["It cost 3.5 dollars at example.org.", 'He said "no."', "Why?"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_line_break_ends_a_sentence():
    assert split_sentences("查明\r\n\r\n他走了。 \n") == ["查明", "他走了。"]


def test_a_clause_does_not_end_inside_a_number_or_a_span():
    assert unit_ends("甲,1,000元,10:30，乙", unit="clause") == [2, 9, 15, 16]
    assert unit_ends("得36，564元，走。", [Span(1, 8, "money")], "clause") == [9, 11]


@properties
@given(TEXTS)
def test_sentences_lose_nothing(text):
    sentences = split_sentences(text)
    assert without_space("".join(sentences)) == without_space(text)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


@pytest.mark.parametrize(
    ("expected", "protected"),
    [
        (["甲。乙。", "丙丙，丁。"], []),
        (["甲。", "乙，丙丙丙，", "丁丁。"], []),
        (["甲甲，", "乙、丙丙、", "丁丁"], []),
        (["甲甲甲甲甲甲", "甲甲"], []),
        (["甲甲甲甲", "500元乙"], [Span(4, 8, "money")]),
        (["甲", "36，564.00元", "乙"], [Span(1, 11, "money")]),
    ],
)
def test_a_passage_ends_at_the_best_place_in_reach(expected, protected):
    assert [passage.text for passage in split_passages("".join(expected), protected, 6).passages] == expected


def test_paragraph_breaks_and_indents_stay_around_the_rewrites():
    document = split_passages("\u3000甲。乙。\r\n\r\n  丙。\n", [], 2)
    assert document.join(["A", "B", "C"]) == "\u3000AB\r\n\r\n  C\n"


@properties
@given(with_spans(), st.integers(1, 20))
def test_passages_lose_nothing_and_keep_to_their_line_and_limit(source, limit):
    document = split_passages(source.text, source.protected, limit)
    assert document.join([passage.text for passage in document.passages]) == source.text
    assert not "".join(document.gaps).strip()
    for passage in document.passages:
        assert passage.text.strip().splitlines() == [passage.text]
        assert len(passage.text) <= limit or [span[:2] for span in passage.protected] == [(0, len(passage.text))]


@properties
@given(with_spans(), st.integers(1, 20))
def test_only_a_line_break_parts_a_protected_span(source, limit):
    def lines(passage):
        spans = (passage.text[span.start : span.end] for span in passage.protected)
        return [line.strip() for span in spans for line in span.splitlines() if line.strip()]

    passages = split_passages(source.text, source.protected, limit).passages
    assert [line for passage in passages for line in lines(passage)] == lines(source)


def test_characters_slots_and_sentences_by_hand():
    tokenizer = CharacterTokenizer("山水。", ("money",))
    encoded = tokenizer.encode(Passage("山𠮷😀。水5元山某", (Span(5, 7, "money"), Span(7, 9, "name"))))
    # 0 to 2 are pad, start and end; 3 to 5 the characters; 6 is <SEN>; 7 any other text; 8 money.
    assert encoded.ids == [3, 7, 5, 4, 8, 7, 2]
    assert encoded.units == [0, 0, 0, 1, 1, 1, 1]
    assert encoded.slots == ["𠮷😀", "5元", "山某"]
    assert tokenizer.decode([7, 4, 8, 7], encoded.slots) == "𠮷😀水5元山某"


def test_the_vocabulary_is_the_commonest_printable_text_outside_spans():
    assert common_characters([Passage("cbb\t\t\ta999", (Span(7, 10, "money"),))], 2) == "ba"


@properties
@given(with_spans(), st.sampled_from(["sentence", "clause"]))
def test_any_text_survives_the_character_tokenizer(passage, unit):
    tokenizer = CharacterTokenizer("山水a1。， ", ("money",), unit)
    encoded = tokenizer.encode(passage)
    assert tokenizer.decode(encoded.ids[:-1], encoded.slots) == passage.text.strip()
    assert len(encoded.units) == len(encoded.ids)
    assert sorted(set(encoded.units)) == list(range(encoded.units[-1] + 1))


@pytest.fixture(scope="module")
def pieces(longlm_folder):
    return PieceTokenizer((longlm_folder / "spiece.model").read_bytes(), 5, 1, 2, ("money",))


def round_trip(tokenizer, passage):
    encoded = tokenizer.encode(passage)
    assert not set(encoded.ids) & set(tokenizer.unwritable())
    return tokenizer.decode(encoded.ids[:-1], encoded.slots)


@properties
@given(with_spans(st.text(st.sampled_from("山水the cat12.,。𠮷Ω①²ａ▁"), max_size=30)))
def test_any_text_survives_sentencepiece(pieces, passage):
    assert round_trip(pieces, passage) == passage.text.strip()


def test_sentencepiece_may_narrow_punctuation(pieces):
    assert pieces.encode(Passage("山，水")).slots == []
    assert round_trip(pieces, Passage("山，水")) == "山,水"


def test_longlm_may_write_its_end_but_no_other_special_token(pieces):
    # Unknown, start, two sentinels, pad.
    assert pieces.unwritable() == [0, 1, 3, 4, 5]
    assert pieces.encode(Passage("山")).ids[-1] == 2
