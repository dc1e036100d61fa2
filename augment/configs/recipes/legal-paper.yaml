about: >
  Rewrites Chinese court facts (`plls`) in lay style (`lay`) by the SC2 paper's recipe: its losses and its Chinese
  settings, with no teacher. The compact backbone is ours, and so is the denoising stage that stands in for LongLM's
  pretraining. It is the control for the guided recipe, `legal-cpu`.
model:
  backbone: {kind: compact, width: 192, hidden: 512}
  unit: clause
  weigher_scale: 0.005
  fusion_layers: 1
objectives: {style_weight: 0.05, nar_weight: 1, disentanglement_weight: 1, entropy_threshold: 0.15, swap_probability: 0.3, swap_reach: 2}
sampling: {min_p: 0.3, retry_min_p: 0.3}
stored_as: bfloat16
training:
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 600, batch_size: 32, learning_rate: 1.0e-3, warmup: 20, decay: 0.5}
    - {name: denoise, objectives: {denoise: 1}, steps: 600, batch_size: 24, learning_rate: 1.5e-3, optimizer: muon, warmup: 40, decay: 0.5}
    - {name: sc2, objectives: {sc2: 1}, steps: 1000, batch_size: 2, learning_rate: 5.0e-5}
