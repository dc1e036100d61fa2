import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from augment.glossary import Entry
from augment.hybrid import summary
from augment.hybrid.corpus import Mix, build_hybrid
from augment.hybrid.selection import select
from augment.transfer.provenance import digest
from charge_prediction.data.record import Origin, Record


def fact(text, *charges):
    return Record(id="same", text=text, charges=list(charges))


def rewrite_of(source, text):
    origin = Origin(kind="transferred", source_id=source.id, source_digest=digest(source.text))
    return Record(id=f"{source.id}#1", text=text, charges=source.charges, style="lay", origin=origin)


def rows(records):
    return [(record.text, record.weight) for record in records]


facts = st.lists(
    st.builds(
        lambda text, charges: fact(text, *charges),
        st.text("甲乙", max_size=4),
        st.sets(st.sampled_from("ABC"), min_size=1),
    )
)


@settings(derandomize=True, deadline=None)
@given(facts, st.integers(1, 4))
def test_selection_accounts_for_every_fact_whatever_their_order(records, cap):
    def keys(selection):
        return sorted((record.text, sorted(record.charges)) for record in selection.records)

    chosen = select(records, {"A", "B"}, cap)
    assert len(chosen.records) + chosen.left_out.total() == len(records)
    for charge in "AB":
        alone = {record.text for record in records if record.charges == [charge]}
        assert sum(record.charges == [charge] for record in chosen.records) == min(cap, len(alone))
        assert sum(charge in record.charges for record in chosen.records) <= cap
    assert keys(select(random.Random(0).sample(records, len(records)), {"A", "B"}, cap)) == keys(chosen)


def test_selection_keeps_input_order_and_names_its_reasons():
    records = [fact("c", "A"), fact("x", "A", "Z"), fact("a", "A", "B"), fact("c", "A"), fact("b", "B")]
    chosen = select(records, {"A", "B"})
    assert [record.text for record in chosen.records] == ["c", "a", "b"]
    assert (chosen.left_out, chosen.charges_left_out) == (Counter({"other charges": 1, "duplicates": 1}), {"Z"})
    assert [record.text for record in select(records, {"A", "B"}, 1).records] == ["c", "b"]


def test_the_duplicate_control_differs_from_the_hybrid_only_in_the_rewrites():
    one, two = fact("一", "A"), fact("二", "B")
    rewrites = [rewrite_of(one, "壹"), rewrite_of(one, "幺"), rewrite_of(two, "贰"), rewrite_of(two, "贰")]
    mix = Mix(lay_weight=4, glossary={"A": Entry(("a",)), "Z": Entry(("z",))}, glossary_weight=2)
    conditions = build_hybrid([one, two, one], [fact("俗", "A")], rewrites, mix).conditions()
    baseline, glossary = [("一", 1), ("二", 1), ("俗", 4)], [("A", 2), ("a", 2)]
    assert {name: rows(corpus) for name, corpus in conditions.items()} == {
        "baseline": baseline,
        "glossary": baseline + glossary,
        "duplicate": [*baseline, ("一", 0.5), ("一", 0.5), ("二", 1), *glossary],
        "hybrid": [*baseline, ("壹", 0.5), ("幺", 0.5), ("贰", 1), *glossary],
    }


def test_the_cap_prefers_rewritten_facts_and_a_rewrite_follows_its_source():
    court = [fact(str(number), "A") for number in range(30)]
    hybrid = build_hybrid(court, [], [rewrite_of(source, f"r{source.text}") for source in court[:3]], Mix(per_charge=2))
    assert {record.text for record in hybrid.plls} < {"0", "1", "2"}
    assert [record.text for record in hybrid.transferred] == [f"r{record.text}" for record in hybrid.plls]
    assert hybrid.left_out["transferred"] == {"source left out": 1}


def test_notes_warn_of_charges_without_court_facts_and_of_stray_rewrites():
    mix = Mix(labels={"A", "B", "C"})
    hybrid = build_hybrid([fact("一", "A"), fact("二", "Z")], [fact("俗", "B")], [rewrite_of(fact("?", "A"), "r")], mix)
    assert summary.counts(hybrid)["A"] == {"plls": 1, "lay": 0, "transferred": 1, "glossary": 0}
    assert summary.notes(hybrid, mix) == [
        "Left out 1 court facts: 1 other charges.",
        "Left out 1 charges; --labels all keeps every charge.",
        "warning: no court (PLLS) fact has the charge B; C",
        "warning: 1 rewrites come from facts that are not in --plls; they are kept.",
    ]
