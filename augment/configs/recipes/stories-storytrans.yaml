engine: storytrans
about: >
  Rewrites everyday stories in Shakespeare's style by StoryTrans (Zhu et al. 2023), as a baseline for SC2. Each of its
  two models starts from t5-small. The steps are ours.
legal: false
model:
  backbone: {kind: t5, pretrained: google-t5/t5-small}
  passage_length: 1000
training:
  stages:
    - {name: classifier, objectives: {classifier: 1}, steps: 100, batch_size: 8, learning_rate: 3.0e-3, warmup: 10}
    - {name: fill, objectives: {fill: 1}, steps: 55, batch_size: 2, learning_rate: 3.0e-4, warmup: 10}
    - {name: transfer, objectives: {transfer: 1}, steps: 120, batch_size: 2, learning_rate: 3.0e-4, warmup: 10}
