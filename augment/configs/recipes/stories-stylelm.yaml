engine: stylelm
about: >
  Rewrites everyday stories in Shakespeare's style by StyleLM (Syed et al. 2020), as a baseline for SC2. The t5-small
  backbone and the steps are ours.
legal: false
model:
  backbone: {kind: t5, pretrained: google-t5/t5-small}
  passage_length: 1000
training:
  stages:
    - {name: restore, objectives: {restore: 1}, steps: 250, batch_size: 2, learning_rate: 3.0e-4, warmup: 10}
