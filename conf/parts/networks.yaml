# How the networks run.
sail.networks.runtime.Runtime:
  device: cpu # or cuda
  optimise: true # on the CPU, use a model's faster form if it agrees with the model
  tolerance: 0.025 # of that agreement: ‖faster form's output - model's output‖ / ‖model's output‖

# Which frames of a subsegment an embedding model gets. Lengths are in frames of 10 ms.
sail.embedding.extractor.Framing:
  length_step: 20 # lengths are cut to a multiple of this, since only inputs of one length share a batch
  shortest: 40 # a shorter subsegment is repeated
  # Added to each band, as a share of the mean power. Below it lies what a resampler or a codec left in an
  # empty band, which the network would take for part of the voice.
  floor: 1.0e-7
