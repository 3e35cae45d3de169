# Live diarization. A frame is 10 ms, and a block 100 ms.
sail.streaming.online.Online:
  step_share: 0.5 # of the latency; the rest is what a step hears past the frames that it decides
  min_step_seconds: 0.3
  max_step_seconds: 2.0
  cutter: { _target_: sail.streaming.subsegments.Cutter }
  forgetting: { _target_: sail.streaming.memory.Forgetting }
  reclusterer: { _target_: sail.streaming.reclustering.Reclusterer }
  voting: { _target_: sail.streaming.votes.Voting }
  naming: { _target_: sail.streaming.labels.Naming }

sail.streaming.subsegments.Cutter:
  min_frames: 40
  enough_frames: 180 # the last subsegment is finished when it has this many,
  pause_frames: 50 # or when a longer pause follows it
  recut_frames: 0 # speech as recent as this is cut again in each step, when the network has heard what follows
  embed_once: true # false if the embedder learns from the recording: it then embeds the memory each time

sail.streaming.memory.Forgetting:
  windows: 40 # of ten seconds, that are kept
  recent_windows: 3 # are always among them
  prior_seconds: 2.0
  recency: 1.0 # the newest window counts this much more than the oldest

sail.streaming.reclustering.Reclusterer:
  fresh_share: 0.003 # of the memory's speech must be new before it is clustered again
  few_speakers: 8 # with more, that share grows with the square of their number
  groups_per_speaker: 2
  latest_seconds: 6.0 # of speech, which are set apart
  latest_groups: 3 # in this many groups
  seconds_per_speaker: 15.0 # of speech, before one more of a given least number of speakers is sought
  added_log_odds: 0.0 # of two people; each system's file has its own
  added_weights: {}

sail.streaming.votes.Voting:
  fading: 0.5 # of the old votes, at each clustering
  output_weight: 2.0 # of the labels that were given out, beside the votes, when clusters are matched
  min_shared: 0.001 # of its votes, for a cluster to take back the label of a speaker who had none
  min_seconds: 1.0 # of speech, for a cluster to become a new speaker

sail.streaming.labels.Naming:
  growth: 1.5 # an unnamed speaker is compared with the known voices whenever their speech has grown so much,
  max_seconds: 20.0 # until there is this much
