extends: styins-poetry
about: >
  Turns vernacular Chinese into lines of classical poetry and back by StyIns, with its semi-supervised loss on the
  pairs of `--pairs`. The small sizes, the copy head and the denoising stage are ours.
training:
  stages:
    - {name: denoise, objectives: {denoise: 1}, steps: 200, batch_size: 32, learning_rate: 5.0e-3, warmup: 20}
    - {name: styins, objectives: {styins: 1, supervised: 1}, steps: 500, batch_size: 32, learning_rate: 3.0e-3, warmup: 20, decay: 0.5}
