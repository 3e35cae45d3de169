# @package _global_
defaults:
  - /diarization
  - override /protocol: full # the challenge's
  - _self_

corpus:
  _target_: sail.local.dihard.prepare
  edition: auto # 1, 2 or 3, where the folders hold more than one
  partition: full # or core (DIHARD III); with full, core is a subset of the results
  given_speech: false # true is track 1: systems get the reference speech marks
  multichannel: false # true is II's tracks 3 and 4; give CHiME-5's audio as a further --corpus-dir
