version: 0.1.0
recipe: custom
protocol:
  name: forgiving
  collar: 0.25
  skip_overlap: true
tune:
  points: 3
task: sail.steps.diarization.task.Diarization
tune_on:
- dev
- train
num_speakers: null
min_speakers: null
max_speakers: null
paper_tables: false
paper_table_variants:
  sail:
    silence_updated:
      update_silence: true
corpus:
  _target_: sail.local.custom.prepare
  given_speech: false
system:
  name: bic
  features: mfcc12
  bic_lambda: 25.0
  block_seconds: 2.0
  silence_seconds: 15.0
  update_silence: false
  parts:
    segmenter:
      _target_: sail.segmentation.leader_follower.LeaderFollower
      block_seconds: ${block_seconds}
      silence_seconds: ${silence_seconds}
      update_silence: ${update_silence}
    clusterer:
      _target_: sail.clustering.bic.BicClusterer
    stop:
      _target_: sail.clustering.stopping.StopAtFirstAbove
      threshold: ${bic_lambda}
    refiner:
      _target_: sail.pipeline.KeepSegments
  tune:
    setting: bic_lambda
    symbol: λ
    score: λ at which ΔBIC is 0
    low: 0.5
    high: 50.0
    log: true
  variants:
    paper:
      bic_lambda: 25.0
features:
  _target_: sail.features.mfcc.Mfcc
  num_ceps: 12
  num_mel_bins: 23
  frame_length_ms: 20.0
  use_energy: false
  delta_order: 0
  window: hamming
  preemphasis: 0.97
  low_freq: 20.0
  high_freq: 7000.0
  cepstral_lifter: 22.0
models: {}
