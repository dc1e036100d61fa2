import json
import os
import threading
import tracemalloc

import pytest

from augment.cli.hybrid import build_hybrid as command
from augment.hybrid.corpus import Mix, build_hybrid, streamed_hybrid
from augment.transfer.provenance import digest
from charge_prediction import read_records, write_records
from charge_prediction.data.record import Origin, Record
from charge_prediction.errors import InputError


def fact(id, text, *charges):
    return Record(id=id, text=text, charges=list(charges))


def rewrite_of(source, text, *, by_id=False):
    tie = {} if by_id else {"source_digest": digest(source.text)}
    origin = Origin(kind="transferred", source_id=source.id, engine="rules", **tie)
    return Record(id=f"{source.id}#1", text=text, charges=source.charges, style="lay", origin=origin)


FACTS = [fact("1", "一", "A"), fact("2", "二", "A"), fact("3", "三", "B"), fact("4", "三", "B"), fact("5", "五", "Z")]
REWRITES = [
    rewrite_of(fact("9", "九", "B"), "玖"),
    rewrite_of(FACTS[2], "叁", by_id=True),
    rewrite_of(FACTS[1], "贰"),
    rewrite_of(FACTS[4], "伍"),
    rewrite_of(fact("renamed", "二", "A"), "两"),
    rewrite_of(FACTS[1], "贰"),
]


def piped(path, source):
    os.mkfifo(path)
    threading.Thread(target=lambda: path.write_bytes(source.read_bytes()), daemon=True).start()
    return path


def test_the_command_reads_both_inputs_from_pipes(tmp_path):
    write_records(tmp_path / "facts", FACTS)
    write_records(tmp_path / "rewrites", REWRITES)
    (tmp_path / "labels").write_text("A\nB\n")
    plls, transferred = (piped(tmp_path / f"{name}.pipe", tmp_path / name) for name in ("facts", "rewrites"))
    command(plls, tmp_path / "out", None, transferred, str(tmp_path / "labels"), per_charge=1, glossary=False)

    rows = [(record.text, record.weight) for record in read_records(tmp_path / "out")]
    assert rows == [("叁", 1), ("贰", 0.5), ("两", 0.5), ("玖", 1), ("二", 1), ("三", 1)]
    manifest = json.loads((tmp_path / "out.manifest.json").read_bytes())
    assert manifest["models"] == [{"engine": "rules", "model": None, "seed": None, "rewrites": 4}]
    assert manifest["counts"]["by_origin"] == {"plls": 2, "lay": 0, "transferred": 4, "glossary": 0}
    assert manifest["counts"]["left_out"] == {
        "plls": {"duplicates": 1, "other charges": 1, "over the cap": 1},
        "lay": {},
        "transferred": {"duplicates": 1, "source left out": 1},
    }


@pytest.mark.parametrize("rewrites", [[], REWRITES])
@pytest.mark.parametrize("cap", [None, 1])
def test_disk_and_memory_give_the_same_records(rewrites, cap):
    with streamed_hybrid(iter(FACTS), [], iter(rewrites), Mix(per_charge=cap)) as streamed:
        assert streamed.records == build_hybrid(FACTS, [], rewrites, Mix(per_charge=cap)).records


def test_a_rewrite_without_a_digest_needs_one_text_under_its_id():
    rewrite = rewrite_of(FACTS[0], "壹", by_id=True)
    assert build_hybrid([FACTS[0], FACTS[0], fact("1", "别", "B")], [], [rewrite], Mix()).sources == [FACTS[0]]
    with pytest.raises(InputError, match="several texts with the id '1'"):
        build_hybrid([FACTS[0], fact("1", "别", "A")], [], [rewrite], Mix())


@pytest.mark.parametrize("cap", [None, 100])
def test_ten_times_the_facts_hold_no_more_in_memory(cap):
    def peak(count):
        def facts():
            return (fact(str(n), f"{n}" + "事" * 3000, "AB"[n % 2]) for n in range(count))

        rewrites = (rewrite_of(source, source.text + "俗") for source in facts())
        tracemalloc.start()
        try:
            with streamed_hybrid(facts(), [], rewrites, Mix(per_charge=cap)) as hybrid:
                assert sum(1 for _ in hybrid.transferred) == min(count, 2 * (cap or count))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # The 270 further facts and rewrites would take 3 MB.
    assert peak(300) - peak(30) < 200_000
