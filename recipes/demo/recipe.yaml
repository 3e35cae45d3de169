# @package _global_
defaults:
  - /diarization
  - override /protocol: forgiving # the one that tuning minimises
  - _self_

# The settings of the sim recipe, which docs/simulation.md explains. Train and test have three voices each.
corpus:
  _target_: sail.local.demo.prepare
  train_meetings: 3
  test_meetings: 3
  seconds: 300
  speakers: [2, 3]
  repeat: false
  seed: 0
  overlap: 0.05
  evenness: 6
  rt60: [0.15, 0.35]
  direct_db: [6, 12]
  level_spread_db: 6
  snr_db: [20, 30]
  noise_slope: 1
  telephone: false
  microphones: one # or circle, line, headsets, measured
  responses: null # for measured: a folder with a multichannel impulse response for each seat
  # Changes to conf/parts/simulation.yaml, such as +corpus.layout.channels=4.
  layout: {}
  room: {}
  turn_taking: {}
  phrasing: {}
