extends: stories-sc2
about: >
  Rewrites everyday stories in Shakespeare's style by SC2, with settings of ours that stop it from copying within an
  hour of one core: denoising first, a style weight a thousand times the paper's, a higher rate, and the ending term.
objectives: {style_weight: 1, ending_weight: 1}
noise: 0.3
training:
  checkpoint_every: 100
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 150, batch_size: 8, learning_rate: 1.0e-3, warmup: 10}
    - {name: denoise, objectives: {denoise: 1}, steps: 450, batch_size: 2, learning_rate: 3.0e-4}
    - {name: sc2, objectives: {sc2: 1}, steps: 800, batch_size: 2, learning_rate: 2.0e-4}
