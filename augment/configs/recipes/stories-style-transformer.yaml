engine: style-transformer
about: >
  Rewrites everyday stories in Shakespeare's style by Style Transformer (Dai et al. 2019), as a baseline for SC2. The
  t5-small backbone and the steps are ours.
legal: false
model:
  backbone: {kind: t5, pretrained: google-t5/t5-small}
  passage_length: 1000
training:
  stages:
    - {name: reconstruct, objectives: {reconstruct: 1}, steps: 70, batch_size: 2, learning_rate: 3.0e-4, warmup: 10}
    - {name: transfer, objectives: {transfer: 1}, steps: 42, batch_size: 2, learning_rate: 5.0e-5}
