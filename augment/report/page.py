"""A run's report: one HTML page that needs no other file."""

import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from augment.hybrid.corpus import Hybrid
from charge_prediction.scoring import METRICS
from charge_prediction.tables import warnings_of

_EXAMPLES = 10


def render_report(results: Mapping[str, Any], hybrid: Hybrid) -> str:
    pairs = list(zip(hybrid.sources, hybrid.transferred, strict=True))
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    return templates.get_template("report.html.j2").render(
        results=results,
        metrics=METRICS,
        warnings=warnings_of(results),
        examples=random.Random(0).sample(pairs, min(_EXAMPLES, len(pairs))),
    )
