"""Easy data augmentation (Wei and Zou 2019) as a control, less its synonyms: a thesaurus would be a second lexicon."""

import random

from charge_prediction.segmenter import words_of

_RATE = 0.1


def eda(text: str, rng: random.Random) -> str:
    """Swaps, repeats or deletes a tenth of the words."""
    words = words_of(text)
    operation = rng.choice(["swap", "insert", "delete"])
    for _ in range(max(1, round(_RATE * len(words)))):
        first, second = rng.randrange(len(words)), rng.randrange(len(words))
        if operation == "swap":
            words[first], words[second] = words[second], words[first]
        elif operation == "insert":
            words.insert(first, words[second])
        elif len(words) > 1:
            del words[first]
    return "".join(words)
