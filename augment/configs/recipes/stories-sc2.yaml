about: >
  Rewrites everyday stories in Shakespeare's style by the SC2 paper's recipe, with its English settings. The paper
  trains for 7 to 9 hours on a GPU and gives no number of steps; these take half an hour of one core.
legal: false
model:
  backbone: {kind: t5, pretrained: google-t5/t5-small}
  passage_length: 1000
  weigher_scale: 0.005
objectives: {style_weight: 0.001, nar_weight: 1, disentanglement_weight: 1, entropy_threshold: 0.15, swap_probability: 0.1, swap_reach: 1}
training:
  export_every: 100
  checkpoint_every: 200
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 150, batch_size: 8, learning_rate: 1.0e-3, warmup: 10}
    - {name: sc2, objectives: {sc2: 1}, steps: 350, batch_size: 2, learning_rate: 5.0e-5}
