# @package _global_
defaults:
  - /diarization
  - override /protocol: forgiving # as RT-05S ranked systems; later years score overlap (fair)
  - _self_

corpus:
  _target_: sail.local.nist.prepare
  # Each is auto, or a pattern for the end of a path, such as '*_d01_*.sph' or 'sdm/*.uem'.
  audio: auto
  reference: auto
  uem: auto
  # true takes all distant microphones (MDM), or all that `audio` matches, as the channels of one recording.
  together: false
  # The meetings to tune on, by the start of their ids; all others are test. auto is the SAIL paper's two.
  train: auto
