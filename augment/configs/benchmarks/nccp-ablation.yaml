about: >
  What each lever adds on NCCP. The figures are not comparable with the SC2 paper's Table 6, whose test set, classifier
  and mix differ.
plls: ${AUGMENT_DATA}/legal/cail.jsonl
folds: ["${AUGMENT_DATA}/legal/nccp_a.json", "${AUGMENT_DATA}/legal/nccp_b.json"]
seeds: [0, 1, 2]
lay_examples: [0, 1, 2]
augmenters:
  duplicate: {engine: duplicate}
  eda: {engine: eda}
  rules: {engine: rules, seed: 0}
  sc2-paper:
    engine: sc2
    recipe: legal-paper
    seed: 0
    corpus: &corpus
      plls: ["${AUGMENT_DATA}/legal/cail.jsonl"]
      lay: ["${AUGMENT_DATA}/legal/news_unlabelled.jsonl"]
  styins: {engine: styins, recipe: legal-styins, seed: 0, corpus: *corpus}
  sc2-guided: {engine: sc2, seed: 0}
conditions:
  baseline: {}
  duplicate: {augmenter: duplicate}
  eda: {augmenter: eda}
  rules: {augmenter: rules}
  sc2-paper: {augmenter: sc2-paper}
  styins: {augmenter: styins}
  sc2-guided: {augmenter: sc2-guided}
  glossary: {glossary: true}
  sc2-guided+glossary: {augmenter: sc2-guided, glossary: true}
differences:
  - [eda, duplicate]
  - [rules, duplicate]
  - [sc2-paper, duplicate]
  - [styins, duplicate]
  - [sc2-guided, duplicate]
  - [sc2-guided, rules]
  - [glossary, baseline]
  - [sc2-guided+glossary, glossary]
