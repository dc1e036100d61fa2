about: >
  `augment run --labels all`, with each NCCP fold as the lay examples and the other as the test set. The classifier
  chooses among all of CAIL's charges, and not only those of the lay examples.
plls: ${AUGMENT_DATA}/legal/cail.jsonl
folds: ["${AUGMENT_DATA}/legal/nccp_a.json", "${AUGMENT_DATA}/legal/nccp_b.json"]
labels: all
augmenters:
  duplicate: {engine: duplicate}
  sc2: {engine: sc2}
conditions:
  blend-duplicate: {classifier: blend, augmenter: duplicate, glossary: true}
  blend-hybrid: {classifier: blend, augmenter: sc2, glossary: true}
differences:
  - [blend-hybrid, blend-duplicate]
