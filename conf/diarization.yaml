# What every diarization recipe starts from.
defaults:
  - protocol: forgiving
  - tune: grid
  - launcher: local
  - adapt: none
  - _self_

task: sail.steps.diarization.task.Diarization

# The function that `--download` calls, for a corpus that is free, such as sail.local.ami.download.
download: null

# Tuning uses the first of these sets that the corpus has. When that is `dev`, `train` is not run.
tune_on: [dev, train]

# What systems are told of the number of speakers. `num_speakers` may be `reference`: each recording's true one.
num_speakers: null
min_speakers: null
max_speakers: null

# With several channels, systems that take one hear their delay-and-sum, and not their mean.
beamform: false

# Also write the SAIL paper's Tables I to V and Figure 2, and run the further rows that they need.
paper_tables: false
paper_table_variants:
  sail:
    silence_updated: { update_silence: true }
