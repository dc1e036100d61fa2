engine: storytrans
about: >
  Rewrites Chinese court facts (`plls`) in lay style (`lay`) by the method of StoryTrans (Zhu et al. 2023), with no
  teacher. The two small models, the stage `reconstruct` that stands in for pretraining, and all settings are ours.
  It is a baseline to set beside SC2.
model: {characters: 3000, width: 96, hidden: 256, unit: clause, passage_length: 64, keyword_share: 0.3}
sampling: {min_p: 0.5, retry_min_p: 0.3}
stored_as: bfloat16
training:
  stages:
    - {name: classifier, objectives: {classifier: 1}, steps: 150, batch_size: 32, learning_rate: 3.0e-3, warmup: 10, decay: 0.5}
    - {name: fill, objectives: {fill: 1}, steps: 350, batch_size: 32, learning_rate: 3.0e-3, optimizer: muon, warmup: 30, decay: 0.5}
    - {name: reconstruct, objectives: {reconstruct: 1}, steps: 1100, batch_size: 32, learning_rate: 4.0e-3, optimizer: muon, warmup: 40}
    - {name: transfer, objectives: {transfer: 1}, steps: 350, batch_size: 32, learning_rate: 2.0e-3, optimizer: muon, warmup: 20, decay: 0.8}
