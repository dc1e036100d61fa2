about: >
  Rewrites Chinese court facts (`plls`) in lay style (`lay`). The architecture is SC2's, on a compact backbone with a
  copy head. The recipe is ours, not the paper's: it denoises both styles, distils a teacher made of rewrite rules and
  model-written pairs, and ends with SC2's own losses beside the teacher's.
model:
  backbone: {kind: compact, width: 192, hidden: 512}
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
    - {name: denoise, objectives: {denoise: 1}, steps: 200, batch_size: 24, learning_rate: 2.0e-3, optimizer: muon, warmup: 40}
    - {name: distil, objectives: {distil: 1}, steps: 2000, batch_size: 24, learning_rate: 2.0e-3, optimizer: muon, warmup: 20}
    - {name: anneal, objectives: {distil: 1}, steps: 3000, batch_size: 24, learning_rate: 2.0e-3, optimizer: muon, warmup: 20, decay: 1}
    - {name: sc2, objectives: {sc2: 0.02, distil: 1}, steps: 60, batch_size: 16, learning_rate: 2.0e-5, warmup: 20, decay: 0.5}
