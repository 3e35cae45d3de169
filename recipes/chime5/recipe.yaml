# @package _global_
defaults:
  - /diarization
  - override /protocol: full # that of CHiME-6 track 2
  - _self_

num_speakers: reference # the challenge tells systems that there are four

download: sail.local.chime5.download

corpus:
  _target_: sail.local.chime5.prepare
  # One microphone: U01.CH1 to U06.CH4. One array: U01.all to U06.all. worn: the first participant's binaural pair.
  # arrays: each array alone, then fused. all: every array's channels in one recording (CHiME-6 only).
  mic: U06.CH1
  clock_tolerance: 0.03 # for `arrays` in CHiME-5: the seconds by which an array may drift before it is moved
  base_url: https://www.openslr.org/resources/150 # where --download fetches CHiME-6 from
  reference: transcript # or alignment: CHiME-6's forced-alignment RTTMs
  tag_only: keep # or drop: utterances that are nothing but [laughs] or [noise]
  # The start of the scored region in seconds. Other sessions are scored from their first utterance.
  scored_from: { S01: 0, S02: 75, S09: 64, S21: 59 }
  # The challenge's split.
  sets:
    dev: [S02, S09]
    test: [S01, S21]
    train: [S03, S04, S05, S06, S07, S08, S12, S13, S16, S17, S18, S19, S20, S22, S23, S24]
