"""A report: one HTML page that needs no other file and holds no script."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from augment.hybrid.corpus import Hybrid
from augment.report.charges import gains
from augment.report.marks import mark
from augment.report.sample import charges_of, draw
from augment.transfer.provenance import digest, pair_with_sources
from charge_prediction.data.record import Record
from charge_prediction.scoring import METRICS
from charge_prediction.tables import warnings_of


def render_report(results: Mapping[str, Any], hybrid: Hybrid) -> str:
    """The page of a whole run."""
    pairs = [(source, rewrite) for source, rewrite in zip(hybrid.sources, hybrid.transferred, strict=True) if source]
    return render(
        "run.html.j2",
        results=results,
        metrics=METRICS,
        warnings=warnings_of(results),
        gains=gains(results["conditions"]) if results["conditions"] else [],
        **_rewrite_view(pairs, results["settings"]["seed"]),
    )


def render_rewrites(rewrites: Sequence[Record], sources: Iterable[Record], seed: int = 0) -> str:
    """The page of a transferred file. Of the sources, only those that were rewritten are held in memory."""
    digests = {str(getattr(rewrite.origin, "source_digest", None)) for rewrite in rewrites}
    ids = {rewrite.origin.source_id for rewrite in rewrites}
    used = (source for source in sources if source.id in ids or digest(source.text) in digests)
    return render("rewrites.html.j2", **_rewrite_view(list(pair_with_sources(rewrites, used)), seed))


def _rewrite_view(pairs: Sequence[tuple[Record, Record]], seed: int) -> dict[str, Any]:
    rewrites = [rewrite for _, rewrite in pairs]
    origins = [rewrite.origin for rewrite in rewrites]
    sample = draw(rewrites, seed)
    # The style sheet knows a charge by its number, so that no text of the user's gets into it.
    numbers = {charge: number for number, charge in enumerate(sample.totals)}
    shown = [pairs[place] for place in sample.places]
    return {
        "sample": sample,
        "seed": seed,
        "total": len(rewrites),
        "passages": sum(origin.passages or 0 for origin in origins),
        "fallbacks": sum(origin.fallbacks or 0 for origin in origins),
        "engines": list(dict.fromkeys((origin.engine, origin.model) for origin in origins if origin.engine)),
        "shown": Counter(charge for _, rewrite in shown for charge in charges_of(rewrite)),
        "examples": [
            (source, rewrite, mark(source, rewrite), [numbers[c] for c in charges_of(rewrite) if c in numbers])
            for source, rewrite in shown
        ],
    }


def render(template: str, **values: Any) -> str:
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    templates.filters["commas"] = "{:,}".format
    return templates.get_template(template).render(values)
