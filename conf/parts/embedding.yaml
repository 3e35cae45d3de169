# Embedders. A frame is 10 ms.
sail.embedding.densities.DensityEmbedder:
  fitted_frames: 6000
  fitter: { _target_: sail.mixture.MixtureFitter }
  projection: { _target_: sail.pca.Pca }

sail.mixture.MixtureFitter:
  iterations: 6 # of EM
  min_component_frames: 20

sail.pca.Pca: # scikit-learn's defaults
  iterations: 7
  iterations_for_many: 4 # where the wanted dimensions are
  many_share: 0.1 # at least this share of all
  extra_dimensions: 10 # found with the wanted ones, which makes those more exact

sail.embedding.supervectors.SupervectorEmbedder:
  ubm: { _target_: sail.embedding.ubm.Ubm }
  cell_frames: 16 # about a syllable
  shrinkage: 0.3
  states_weight: 0.25 # of the network's states beside the UBM statistics
  duplicates: { _target_: sail.embedding.duplicates.DuplicateDetector }

sail.embedding.cells.CellEmbedder:
  supervectors: { _target_: sail.embedding.supervectors.SupervectorEmbedder }
  cell_frames: 8 # the grid that changes of speaker fall on
  dimensions: 64

sail.embedding.ubm.Ubm:
  mixture: { _target_: sail.mixture.MixtureGrower }
  fitted_frames: 20000
  class_ceps: 6 # the coarse shape of the spectrum, which says more of the sound than of the speaker
  temperature: 2.0 # divides the classes' log densities, so that one voice cannot keep a class to itself
  spectrum_ceps: 20 # finer ones mostly describe the room
  delta_ceps: 14
  delta_frames: 3 # to each side
  delta_weight: 0.3 # their products are many and heavy-tailed
  min_pitch: 65.0 # Hz
  max_pitch: 420.0
  pitch_bins: 16
  pitch_floor: 0.02 # added to a bin's mean before it scales that bin
  min_voicing: 0.1 # a frame's pitch counts from here on, and in full from twice this
  whitening_floor: 0.001 # of the mean variance

sail.mixture.MixtureGrower:
  components: 8
  iterations: 4 # after each doubling
  split_deviations: 0.6
  min_variance: 0.05

sail.embedding.duplicates.DuplicateDetector:
  bits: 18 # cepstra in a key
  rise_frames: 6 # over which a cepstrum rises or falls
  context_frames: [-15, -12, -9, -6, -3, 3, 6, 9, 12, 15]
  max_bit_errors: 0.25 # unrelated speech has a half
  candidates: 3 # earlier frames with the same key
  min_lag_frames: 100 # a held vowel is like itself

sail.embedding.neural.NeuralEmbedder:
  framing: { _target_: sail.embedding.extractor.Framing }
  runtime: { _target_: sail.networks.runtime.Runtime }
  selection: { _target_: sail.embedding.selection.StratifiedSample }
  duplicates: { _target_: sail.embedding.duplicates.DuplicateDetector }
  sections: { _target_: sail.sections.Sections }

sail.embedding.selection.StratifiedSample:
  groups: 30
  size_power: 0.5

sail.embedding.gaussians.SpeakerGaussians:
  num_ceps: 24 # finer ones follow the pitch, and need more speech than a quiet speaker gives
  prior_frames: 1000.0
