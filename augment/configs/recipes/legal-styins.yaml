engine: styins
about: >
  Rewrites Chinese court facts (`plls`) in lay style (`lay`) by StyIns, with no teacher. The losses are the paper's. The
  small sizes, the copy head and the denoising stage are ours.
model: {tokens: characters, vocabulary: 3000, embedding: 64, hidden: 96, latent: 32, copy_head: true, passage_length: 48}
objectives: {discriminator_width: 32}
sampling: {min_p: 0.5, retry_min_p: 0.3}
stored_as: bfloat16
training:
  stages:
    - {name: denoise, objectives: {denoise: 1}, steps: 900, batch_size: 32, learning_rate: 5.0e-3, warmup: 30}
    - {name: styins, objectives: {styins: 1}, steps: 250, batch_size: 32, learning_rate: 1.0e-3, warmup: 20, decay: 0.5}
