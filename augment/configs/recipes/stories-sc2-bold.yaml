extends: stories-sc2
about: >
  Rewrites everyday stories in Shakespeare's style by SC2, with a style loss a thousand times the paper's. That weight
  is ours: with the paper's, the model learns to copy.
objectives: {style_weight: 1}
training:
  export_every: 50
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 150, batch_size: 8, learning_rate: 1.0e-3, warmup: 10}
    - {name: sc2, objectives: {sc2: 1}, steps: 200, batch_size: 2, learning_rate: 5.0e-5}
