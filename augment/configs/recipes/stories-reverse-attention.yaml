engine: reverse-attention
about: >
  Rewrites everyday stories in Shakespeare's style by Reverse Attention (Lee et al. 2021), as a baseline for SC2. The
  t5-small backbone and the steps are ours.
legal: false
model:
  backbone: {kind: t5, pretrained: google-t5/t5-small}
  passage_length: 1000
training:
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 200, batch_size: 8, learning_rate: 3.0e-3, warmup: 10}
    - {name: transfer, objectives: {transfer: 1}, steps: 68, batch_size: 2, learning_rate: 3.0e-4, warmup: 10}
