# @package _global_
defaults:
  - /diarization
  - override /protocol: forgiving # the one that tuning minimises
  - _self_

corpus:
  _target_: sail.local.custom.prepare
  given_speech: false # true tells the systems where the speech is: by segments, a .lab file or the reference
  align: true # false: several files of one recording are in step already, so none is moved
