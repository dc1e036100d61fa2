"""Style accuracy: the share of documents, and of sentences, that a judge gives to one style."""

from collections.abc import Sequence

import numpy as np

from augment.evaluation.wording import sentences
from sc2_core.metrics.bootstrap import Ratio, ratio
from sc2_core.metrics.judge import StyleJudge


def document_accuracy(judge: StyleJudge, wordings: Sequence[str], groups: Sequence[int], lay: bool = True) -> Ratio:
    return ratio(judge.is_target(wordings) == lay, [1] * len(wordings), groups)


def sentence_accuracy(judge: StyleJudge, wordings: Sequence[str], groups: Sequence[int], lay: bool = True) -> Ratio:
    """Over the sentences of all the documents together."""
    split = [sentences(text) for text in wordings]
    right = judge.is_target([sentence for text in split for sentence in text]) == lay
    return ratio(right, [1] * len(right), np.repeat(groups, [len(text) for text in split]))
