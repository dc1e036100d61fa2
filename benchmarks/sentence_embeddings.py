"""Description matching with a downloaded sentence encoder, which is not fine-tuned."""

import numpy as np
from numpy.typing import NDArray

from charge_prediction.data.record import Record

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The length that the encoder was trained on. It reads only that much of a report's lead.
_TOKENS = 128
_BATCH = 16


def description_cosines(corpus: list[Record], texts: list[str], charges: list[str]) -> NDArray[np.float32]:
    """[texts, charges]: the cosine of each text with the mean of a charge's glossary rows."""
    rows = [record for record in corpus if record.origin.kind == "glossary"]
    described, tested = np.split(_embed([row.text for row in rows] + texts), [len(rows)])
    means = np.array([described[[row.charges == [charge] for row in rows]].mean(axis=0) for charge in charges])
    # All texts of crime lie close together, until what they share is taken away.
    return _unit(tested - tested.mean(axis=0)) @ _unit(means - means.mean(axis=0)).T


def _embed(texts: list[str]) -> NDArray[np.float32]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    order = np.argsort(list(map(len, texts)), kind="stable")
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    for rows in np.array_split(order, -(-len(texts) // _BATCH)):
        batch = tokenizer(
            [texts[r] for r in rows], padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            vectors[rows] = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1).numpy()
    return _unit(vectors)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
