about: >
  The defaults of `augment run`, with each NCCP fold as the lay examples and the other as the test set. The first four
  rows use the reference classifier `linear`; `blend-hybrid` is what `augment run` trains. The figures are not
  comparable with the SC2 paper's Table 6, whose test set, classifier and mix differ.
plls: ${AUGMENT_DATA}/legal/cail.jsonl
folds: ["${AUGMENT_DATA}/legal/nccp_a.json", "${AUGMENT_DATA}/legal/nccp_b.json"]
augmenters:
  duplicate: {engine: duplicate}
  sc2: {engine: sc2}
conditions:
  baseline: {}
  glossary: {glossary: true}
  duplicate: {augmenter: duplicate, glossary: true}
  hybrid: {augmenter: sc2, glossary: true}
  blend-baseline: {classifier: blend}
  blend-glossary: {classifier: blend, glossary: true}
  blend-duplicate: {classifier: blend, augmenter: duplicate, glossary: true}
  blend-hybrid: {classifier: blend, augmenter: sc2, glossary: true}
differences:
  - [glossary, baseline]
  - [hybrid, baseline]
  - [hybrid, glossary]
  - [hybrid, duplicate]
  - [blend-baseline, baseline]
  - [blend-glossary, blend-baseline]
  - [blend-hybrid, blend-baseline]
  - [blend-hybrid, blend-glossary]
  - [blend-hybrid, blend-duplicate]
  - [blend-hybrid, hybrid]
