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

# Fitted: `python benchmarks/voices.py DATA --embedding-model FILE` prints this entry.
sail.voices.decision.Decisions:
  embeddings:
    _target_: sail.voices.decision.Decision
    stranger_score: 0.148
    weights: [-0.768, 0.0644, -0.0738]
    thresholds: {1: 0.367, 2: 0.384, 4: 0.401, 50: 0.515}
  fine:
    _target_: sail.voices.decision.Decision
    stranger_score: -1.825
    weights: [-0.52, 8.17, 5.47]
    thresholds: {1: 0.006, 2: 0.001, 4: 0.058, 50: -0.125}
  coarse:
    _target_: sail.voices.decision.Decision
    stranger_score: -1.213
    weights: [-0.638, 13.7, -29.9]
    thresholds: {1: 0.545, 2: 0.523, 4: 0.561, 50: 0.304}
