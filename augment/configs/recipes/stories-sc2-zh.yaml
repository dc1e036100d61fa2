about: >
  Rewrites Chinese fairy tales in the style of Lu Xun or Jin Yong by the SC2 paper's recipe, with its Chinese settings
  and LongLM. The paper gives no number of steps. Neither its Chinese training stories nor LongLM could be obtained, so
  this recipe has not been run.
legal: false
model:
  backbone: {kind: t5, pretrained: thu-coai/LongLM-small, pad_id: 5, start_id: 1, end_id: 2}
  passage_length: 512
  weigher_scale: 0.005
objectives: {style_weight: 0.05, nar_weight: 1, disentanglement_weight: 1, entropy_threshold: 0.15, swap_probability: 0.3, swap_reach: 2}
training:
  export_every: 10000
  checkpoint_every: 1000
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 1000, batch_size: 8, learning_rate: 1.0e-3, warmup: 10}
    - {name: sc2, objectives: {sc2: 1}, steps: 50000, batch_size: 2, learning_rate: 5.0e-5}
