engine: styins
about: >
  Turns informal English into formal English and back by StyIns at the paper's sizes, with its semi-supervised loss on
  the pairs of `--pairs`. The steps and the denoising stage are ours. The paper's data, GYAFC, is given out on request
  only, so this recipe has not been run.
legal: false
training:
  export_every: 5000
  checkpoint_every: 500
  stages:
    - {name: denoise, objectives: {denoise: 1}, steps: 10000, batch_size: 64, learning_rate: 1.0e-3, warmup: 200}
    - {name: styins, objectives: {styins: 1, supervised: 1}, steps: 20000, batch_size: 64, learning_rate: 3.0e-4, warmup: 200, decay: 0.5}
