"""The development data for classifiers: a hybrid corpus of 129 charges, and news with the charge's name deleted."""

import random
from collections import Counter
from pathlib import Path

from augment.glossary import load_glossary
from augment.hybrid.corpus import Mix, assemble
from augment.hybrid.selection import select
from augment.recipes.holdout import is_held_out
from augment.transfer.engines import EngineChoice
from augment.transfer.provenance import pair_with_sources
from augment.transfer.stream import transfer
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record

# As in `augment run` on NCCP.
_CHARGES, _FACTS, _LAY_EXAMPLES = 129, 40, 2


def news(data: Path) -> list[Record]:
    reports = read_records(data / "legal" / "news_rule_labelled.json", style="lay", labelled=True)
    return [each.model_copy(update={"text": each.text.replace(each.charges[0] + "罪", "")}) for each in reports]


def hybrid(data: Path) -> list[Record]:
    """Court facts, their rewrites by rule, and the glossary, for the news's charges and then CAIL's commonest."""
    facts = [fact for fact in read_records(data / "legal" / "cail.jsonl", labelled=True) if not is_held_out(fact.text)]
    commonest = Counter(fact.charges[0] for fact in facts if len(fact.charges) == 1).most_common()
    charges = list(dict.fromkeys([*(report.charges[0] for report in news(data)), *dict(commonest)]))[:_CHARGES]
    mix = Mix(set(charges), _FACTS, glossary=load_glossary())
    court = select(facts, mix.labels, mix.per_charge)
    rewrites = list(transfer(court.records, EngineChoice("rules")))
    return assemble(court, [], list(pair_with_sources(rewrites, court.records)), mix).records


def folds(reports: list[Record], seed: int = 0) -> list[tuple[list[Record], list[int]]]:
    """Two halves of each charge's reports. Each is tested in turn, with up to two of the other as lay examples."""
    order = random.Random(seed).sample(range(len(reports)), len(reports))
    order.sort(key=lambda row: reports[row].charges)
    halves = order[0::2], order[1::2]
    return [(_examples([reports[row] for row in other]), tested) for tested, other in (halves, halves[::-1])]


def _examples(reports: list[Record]) -> list[Record]:
    chosen = select(reports, per_charge=_LAY_EXAMPLES).records
    return [report.model_copy(update={"weight": Mix.lay_weight}) for report in chosen]
