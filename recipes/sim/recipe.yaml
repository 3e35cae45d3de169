# @package _global_
defaults:
  - /diarization
  - override /protocol: forgiving # the one that tuning minimises
  - _self_

# A pair is a range that each meeting draws from; one value fixes it. docs/simulation.md explains each setting.
corpus:
  _target_: sail.local.sim.prepare
  train_meetings: 8
  test_meetings: 8
  seconds: [120, 300]
  speakers: [2, 5]
  speaker_depth: null
  repeat: true
  seed: 0
  overlap: [0.02, 0.15]
  evenness: 3
  rt60: [0.15, 0.5]
  direct_db: [3, 12]
  level_spread_db: 6
  snr_db: [15, 30]
  noise_slope: [0.5, 2]
  telephone: false
  microphones: one # or circle, line, headsets, measured
  responses: null # for measured: a folder with a multichannel impulse response for each seat
  # Changes to conf/parts/simulation.yaml, such as +corpus.layout.channels=4.
  layout: {}
  room: {}
  turn_taking: {}
  phrasing: {}
