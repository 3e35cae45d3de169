# Known speakers.
sail.voices.voice.Subsegments:
  seconds: 3.0
  most: 20 # of one speaker in one recording, spread evenly over their speech
  longest_pause: 0.3 # seconds; a longer one is cut out

# The divergence that `sail identify` prints rests on the first three.
sail.voices.scores.GaussianScorer:
  shrinkage_frames: 100 # with this many frames, correlations are halved
  sampling_frames: 450 # S in the allowance for short speech
  sampling_gain: 3.5 # g
  reverse_weight: 0.35

sail.voices.decision.Decision:
  cohort_size: 3
  stranger_weight: 0.3

# Fitted: `python benchmarks/voices.py DATA --embedding-model FILE` prints this entry.
sail.voices.decision.Decisions:
  embeddings:
    _target_: sail.voices.decision.Decision
    stranger_score: 0.148
    least_counts: [1, 3]
    weights: [-0.542, 0.162, 0.141]
    thresholds: {1: 0.533, 2: 0.563, 4: 0.589, 50: 0.633}
  fine:
    _target_: sail.voices.decision.Decision
    stranger_score: -1.519
    least_counts: [222, 733]
    weights: [-0.511, 28.1, 0.0]
    thresholds: {1: 0.288, 2: 0.213, 4: 0.215, 50: 0.016}
  coarse:
    _target_: sail.voices.decision.Decision
    stranger_score: -1.213
    least_counts: [225, 736]
    weights: [-0.705, 48.4, 0.0]
    thresholds: {1: 0.817, 2: 0.735, 4: 0.695, 50: 0.46}
