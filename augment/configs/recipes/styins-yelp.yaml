engine: styins
about: >
  Turns the sentiment of Yelp sentences by StyIns. The losses are the paper's. The sizes are smaller than its 256 and
  512 so that a CPU can train them, and the denoising stage is ours.
legal: false
model: {tokens: pieces, vocabulary: 4000, embedding: 128, hidden: 192, latent: 64}
objectives: {reconstruction_weight: 1, cycle_weight: 1, style_weight: 1}
noise: 0.08
training:
  export_every: 200
  stages:
    - {name: denoise, objectives: {denoise: 1}, steps: 800, batch_size: 64, learning_rate: 3.0e-3, warmup: 50}
    - {name: styins, objectives: {styins: 1}, steps: 1200, batch_size: 64, learning_rate: 5.0e-4, warmup: 50, decay: 0.5}
    - {name: anneal, objectives: {styins: 1}, steps: 400, batch_size: 64, learning_rate: 2.5e-4, warmup: 20, decay: 1}
