# Several microphones. The modules of sail/spatial/ have the formulas. A step is 20 ms.
sail.spatial.onsets.Spectrogram:
  window_samples: 512
  low_hertz: 125.0
  high_hertz: 5000.0
  spacing_hertz: 50.0
  max_channels: 16

sail.spatial.onsets.OnsetDetector:
  decay: 0.75
  nearest_steps: 2
  farthest_steps: 9
  noise_margin: 2.0
  min_weight: 0.2
  floor_steps: 5
  floor_quantile: 0.04
  floor_gain: 2.5
  floor_frequencies: 3
  dynamic_range: 10000.0
  whitening_ridge: 0.01

sail.spatial.mixture.AngularMixture:
  prior_onsets: 4.0
  loading: 0.01
  max_exponent: 8.0
  prior_steps: 7
  prior_mass: 0.0006
  background_share: 0.1
  sparsity: 1.2
  unguided_prior: 0.2
  active_share: 0.3
  active_mass: 0.013

sail.spatial.candidates.CandidateFinder:
  block_steps: 10
  pooled_frequencies: 2
  min_mass: 0.02
  neighbours: 3
  prior_share: 0.1
  min_similarity: 0.6
  min_blocks: 4
  min_novelty: 0.35

sail.spatial.locating.Locator:
  sections: { _target_: sail.sections.Sections, seconds: 300.0, whole_seconds: 400.0 }
  section_channels: 8
  spectrogram: { _target_: sail.spatial.onsets.Spectrogram }
  onsets: { _target_: sail.spatial.onsets.OnsetDetector }
  main: { _target_: sail.spatial.candidates.CandidateFinder }
  rare: { _target_: sail.spatial.candidates.CandidateFinder, min_blocks: 1, min_mass: 0.008 }
  mixture: { _target_: sail.spatial.mixture.AngularMixture }
  talkers: { _target_: sail.spatial.talkers.TalkerTest }
  max_main: 32
  max_rare: 12
  iterations: [3, 2, 2]
  min_share: 0.36
  main_positions: 4
  leading_share: 0.6
  sure_seconds: 0.6
  min_seconds: 0.12
  min_novelty: 0.45
  half_steps: 4
  pooled_frequencies: 4
  same_similarity: 0.85
  max_positions: 256
  min_mass: 0.001

sail.spatial.talkers.TalkerTest:
  min_speech_share: 0.5
  min_centring: 0.9
  centre_reach_seconds: 0.5
  min_alone_share: 0.3
  apart_similarity: 0.5

sail.spatial.screening.ChannelScreen:
  frame_samples: 640
  preemphasis: 0.9
  floor_quantile: 0.05
  peak_frames: 4
  min_contrast_db: 5.0
  excess_db: 6.0
  test_frames: 5
  min_tests: 20
  min_pitch: 70.0
  max_pitch: 400.0
  decimation: 4
  min_periodicity: 0.3
  chance_tests: [0.0, 40.0, 1000.0, 500000.0]
  chance_voiced: [0.0, 2.0, 5.0, 1000.0]
  dropout_db: 25.0
  dropout_share: 0.02
  min_residual: 0.006

sail.spatial.seating.Seating:
  segmenter: { _target_: sail.spatial.segmenting.PositionSegmenter }
  clusterer: { _target_: sail.spatial.clustering.JointClusterer }
  refiner: { _target_: sail.spatial.refining.PositionRefiner }

sail.spatial.segmenting.PositionSegmenter:
  piece_seconds: 1.0
  share: 1.0
  min_seconds: 0.0
  smoothing_steps: 9
  min_mass: 0.012
  near_similarity: 0.55
  alone_share: 0.8
  bridge_steps: 15
  min_steps: 20
  min_speech_share: 0.5
  rare_mass: 1.0

sail.spatial.clustering.JointClusterer:
  weights: { voice: 0.8, apart: 0.3, between: -2.2, apart*between: 2.2, far*between: 5.0 }
  scarce_weights: { voice: -0.8, one: -3.0, apart: 6.4, between: 2.2, apart*between: -2.2, far*between: -4.0 }
  prior_seconds: 2.0
  max_voice: 15.0
  split_odds: -3.0
  apart_similarities: [0.2, 0.6]
  far_similarities: [0.1, 0.6]
  neighbours: 12
  between_seconds: 90.0

sail.spatial.refining.PositionRefiner:
  detector: { _target_: sail.spatial.talking.TalkDetector }
  fusion: { _target_: sail.spatial.talking.CountFusion }
  min_similarity: 0.4
  stay_seconds: 30.0
  min_seconds: 0.1
  bridge_seconds: 0.1
  unheard_seconds: 1.0

sail.spatial.talking.TalkDetector:
  min_mass: 0.007
  min_share: 0.05
  leak_weight: 1.1
  loud_mass: 0.05
  leading_share: 0.5
  mean_steps: [9, 33, 75]
  gap_steps: [33]
  weights: [3.02, 4.98, 2.29, 3.77]
  bias: -5.69

sail.spatial.talking.CountFusion:
  max_odds: 8.0
  speech_weight: 0.6
  speech_bias: -1.0
  overlap_weight: 0.6
  overlap_bias: 1.0
