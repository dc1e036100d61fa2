about: >
  The guided recipe of `legal-cpu` (ours, not the paper's) with a warm start: the encoder is the embeddings and the
  lowest layer of bert-base-chinese. It rewrites Chinese court facts (`plls`) in lay style (`lay`).
model:
  backbone: {kind: bert, pretrained: google-bert/bert-base-chinese, encoder_layers: 1, width: 192, hidden: 512}
  unit: clause
  weigher_scale: 0.005
  fusion_layers: 1
objectives: {style_weight: 0.05}
teacher: {spliced: 0.35, naming: 0.27, written: 0.03}
sampling: {min_p: 0.7, retry_min_p: 0.3}
stored_as: bfloat16
training:
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 400, batch_size: 32, learning_rate: 1.0e-3, warmup: 20, decay: 0.5}
    - {name: denoise, objectives: {denoise: 1}, steps: 200, batch_size: 24, learning_rate: 5.0e-4, warmup: 40}
    - {name: distil, objectives: {distil: 1}, steps: 4400, batch_size: 24, learning_rate: 5.0e-4, warmup: 20, decay: 0.6}
    - {name: sc2, objectives: {sc2: 0.02, distil: 1}, steps: 100, batch_size: 16, learning_rate: 2.0e-5, warmup: 20, decay: 0.5}
