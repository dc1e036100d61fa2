# To use other files, copy this one and change the paths. For a plain pair, put `lay:` and `test:` in place of `folds:`.
about: >
  The methods of the SC2 paper's Table 6. All neural rows share one compact encoder and one training loop, so each
  differs from the plain encoder by its method alone. The encoder, the split and the mix are ours. FewShot's attributes
  are model-labelled, "after DLCCP" has our own losses, and SC2 is the bundled model, trained by our guided recipe with
  unlabelled news as its lay style. The paper's figures for FADA and d-SNE could not be read from our copy of it.
plls: &plls "${AUGMENT_DATA}/legal/cail.jsonl"
folds: ["${AUGMENT_DATA}/legal/nccp_a.json", "${AUGMENT_DATA}/legal/nccp_b.json"]
seeds: [0, 1, 2]
augmenters:
  duplicate: {engine: duplicate}
  sc2: {engine: sc2, seed: 0}
  storytrans:
    engine: storytrans
    recipe: legal-storytrans
    seed: 0
    corpus:
      plls: [*plls]
      lay: ["${AUGMENT_DATA}/legal/news_unlabelled.jsonl"]
conditions:
  neural: {classifier: neural, label: Plain encoder}
  fewshot: {classifier: fewshot, label: FewShot, paper: {accuracy: 0.553, macro_f1: 0.506}}
  cecp:
    classifier: cecp
    options: &elements {elements: "${AUGMENT_DATA}/legal/constitutive_elements.gb18030.txt"}
    label: CECP
    paper: {accuracy: 0.517, macro_f1: 0.496}
  fada: {classifier: fada, label: FADA}
  dsne: {classifier: dsne, label: d-SNE}
  dage: {classifier: dage, label: DAGE, paper: {accuracy: 0.596, macro_f1: 0.547}}
  dlccp: {classifier: dlccp, options: *elements, label: after DLCCP, paper: {accuracy: 0.639, macro_f1: 0.562}}
  neural-duplicate: {classifier: neural, augmenter: duplicate, label: Duplicate (neural)}
  neural-storytrans:
    classifier: neural
    augmenter: storytrans
    label: StoryTrans hybrid (neural)
    paper: {accuracy: 0.609, macro_f1: 0.467}
  neural-sc2: {classifier: neural, augmenter: sc2, label: SC2 hybrid (neural), paper: {accuracy: 0.688, macro_f1: 0.586}}
  linear: {classifier: linear, label: Linear}
  linear-duplicate: {classifier: linear, augmenter: duplicate, label: Duplicate (linear)}
  linear-sc2: {classifier: linear, augmenter: sc2, label: SC2 hybrid (linear)}
  default: {classifier: blend, augmenter: sc2, glossary: true, label: "Default (blend, SC2 hybrid and glossary)"}
differences:
  - [fewshot, neural]
  - [cecp, neural]
  - [fada, neural]
  - [dsne, neural]
  - [dage, neural]
  - [dlccp, neural]
  - [neural-storytrans, neural-duplicate]
  - [neural-sc2, neural-duplicate]
  - [neural-sc2, neural]
  - [neural-sc2, dlccp]
  - [linear-sc2, linear-duplicate]
  - [default, neural-sc2]
