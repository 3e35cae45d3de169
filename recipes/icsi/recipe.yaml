# @package _global_
defaults:
  - /diarization
  - override /protocol: forgiving # the corpus has no official one
  - _self_

download: sail.local.icsi.download

corpus:
  _target_: sail.local.icsi.prepare
  # One channel: mix (of the headsets), table, or chan0 to chanF; auto takes what more meetings have.
  # Several: tables (all table microphones), or headsets.
  mic: auto
  digits: keep # or skip: the digit readings leave the reference and the scored region
  base_url: https://groups.inf.ed.ac.uk/ami # where --download fetches from
  # The split of Kaldi and lhotse; there is no official one.
  sets:
    dev: [Bmr021, Bns001]
    test: [Bmr013, Bmr018, Bro021]
    train:
      [Bdb001, Bed002, Bed003, Bed004, Bed005, Bed006, Bed008, Bed009, Bed010, Bed011, Bed012, Bed013,
       Bed014, Bed015, Bed016, Bed017, Bmr001, Bmr002, Bmr003, Bmr005, Bmr006, Bmr007, Bmr008, Bmr009,
       Bmr010, Bmr011, Bmr012, Bmr014, Bmr015, Bmr016, Bmr019, Bmr020, Bmr022, Bmr023, Bmr024, Bmr025,
       Bmr026, Bmr027, Bmr028, Bmr029, Bmr030, Bmr031, Bns002, Bns003, Bro003, Bro004, Bro005, Bro007,
       Bro008, Bro010, Bro011, Bro012, Bro013, Bro014, Bro015, Bro016, Bro017, Bro018, Bro019, Bro022,
       Bro023, Bro024, Bro025, Bro026, Bro027, Bro028, Bsr001, Btr001, Btr002, Buw001]
