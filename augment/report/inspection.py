"""The page of `augment inspect`: tokens shaded by their shares, and a t-SNE map of the texts."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from augment.report.page import render
from augment.transfer.rewriter import Rewriter
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from sc2_core.sc2.engine import Sc2Engine
from sc2_core.sc2.inspection import SPACES, Inspection, inspect

_PERPLEXITY = 30
_MOST_CHARACTERS = 300_000
# The shades run between these quantiles of the page's shares, so that a few outliers do not wash out the rest.
_SHADED = 0.02, 0.98


def render_inspection(rewriter: Rewriter, records: Sequence[Record], seed: int) -> str:
    engine = rewriter.engine
    if not isinstance(engine, Sc2Engine):
        raise InputError(f"only SC2 has style and content shares, and this model is {engine.name}")
    if not records:
        raise InputError("there is no text to inspect")
    if sum(len(record.text) for record in records) > _MOST_CHARACTERS:
        raise InputError(f"a page shows at most {_MOST_CHARACTERS:,} characters; lower --limit")
    documents = [rewriter.split(record.text)[0].passages for record in records]
    found = iter(inspect(engine, [p for some in documents for p in some], rewriter.source, rewriter.settings.to))
    texts = [list(islice(found, len(passages))) for passages in documents]
    shares = np.concatenate([passage.shares for text in texts for passage in text])
    return render(
        "inspection.html.j2",
        model=engine.model,
        source=rewriter.source,
        target=rewriter.settings.to,
        texts=list(zip(records, texts, strict=True)),
        layers=shares.mean(0).tolist(),
        shaded=np.quantile(shares.mean(1), _SHADED).tolist(),
        places=dict(zip(SPACES, mapped(np.stack(list(map(_vectors, texts)), 1), seed).tolist(), strict=True)),
    )


def mapped(vectors: NDArray[np.floating], seed: int) -> NDArray[np.floating]:
    """From (spaces, texts, width) to (spaces, texts, 2), within the unit square."""
    points = vectors.reshape(-1, vectors.shape[-1])
    tsne = TSNE(perplexity=min(_PERPLEXITY, len(points) / 3), init="random", random_state=seed % 2**32)
    places = tsne.fit_transform(points)
    places -= places.min(0)
    return (places / max(places.max(), 1e-9)).reshape(*vectors.shape[:2], 2)


def _vectors(passages: Sequence[Inspection]) -> NDArray[np.floating]:
    """The mean over all tokens of a text, the end of each passage included."""
    return np.average([p.vectors for p in passages], axis=0, weights=[len(p.tokens) + 1 for p in passages])
