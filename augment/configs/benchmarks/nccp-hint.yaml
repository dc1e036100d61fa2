about: >
  The rewriter reads each fact after a sentence that names its charge. That sentence helps a classifier by itself, so
  the control is a duplicate that has it too.
plls: ${AUGMENT_DATA}/legal/cail.jsonl
folds: ["${AUGMENT_DATA}/legal/nccp_a.json", "${AUGMENT_DATA}/legal/nccp_b.json"]
augmenters:
  duplicate: {engine: duplicate}
  duplicate-hint: {engine: duplicate, hint: true}
  sc2-hint: {engine: sc2, hint: true}
conditions:
  duplicate: {augmenter: duplicate}
  duplicate-hint: {augmenter: duplicate-hint}
  sc2-hint: {augmenter: sc2-hint}
differences:
  - [duplicate-hint, duplicate]
  - [sc2-hint, duplicate]
  - [sc2-hint, duplicate-hint]
