engine: styins
about: >
  Turns vernacular Chinese into lines of classical poetry and back by StyIns, with no pairs. The losses are the
  paper's. The small sizes, the copy head and the denoising stage are ours.
legal: false
model: {tokens: characters, vocabulary: 3000, embedding: 64, hidden: 96, latent: 32, copy_head: true}
objectives: {discriminator_width: 32}
training:
  stages:
    - {name: denoise, objectives: {denoise: 1}, steps: 600, batch_size: 32, learning_rate: 5.0e-3, warmup: 20}
    - {name: styins, objectives: {styins: 1}, steps: 500, batch_size: 32, learning_rate: 7.0e-4, warmup: 20, decay: 0.5}
