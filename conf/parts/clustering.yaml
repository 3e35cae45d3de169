# Clusterers. Their modules have the formulas.
sail.clustering.bounded.BoundedAgglomeration:
  sections: { _target_: sail.sections.Sections, whole_seconds: 3660.0 } # an hour, and a minute's grace
  clusters_kept: 32
  sections_pooled: 3

sail.clustering.igmm.IgmmClusterer:
  table_megabytes: 550.0 # of densities, enough for half an hour; past it, some are computed again
  agglomeration: { _target_: sail.clustering.bounded.BoundedAgglomeration }
sail.clustering.bic.BicClusterer:
  agglomeration: { _target_: sail.clustering.bounded.BoundedAgglomeration }
sail.clustering.gmm_kl.KlClusterer:
  agglomeration: { _target_: sail.clustering.bounded.BoundedAgglomeration }

sail.clustering.held_out.HeldOutClusterer:
  moves: 3 # rounds of moving segments to their best cluster, after each merge
  fit: { _target_: sail.clustering.held_out.NearestMean }
  pairs: { _target_: sail.clustering.pairs.PairModel } # each system's file has its fitted weights
  seeding: { _target_: sail.clustering.seeding.Seeding }
  room_change: { _target_: sail.clustering.room_change.RoomChange }

sail.clustering.room_change.RoomChange:
  block_segments: 150 # a few minutes
  min_blocks: 6
  smoothing_segments: 61
  dimensions: 30
  min_contrast: 2.5 # the variance between blocks over that within them
  floor_quantile: 0.03
  min_floor_change_db: 4.0
  min_voices: 3 # on each side, or the change may be one of speakers
  min_voice_share: 0.03 # of a side's segments
  voice_log_odds: 2.0 # with which voices must differ to count as several
  added_log_odds: 0.0 # of two people, to allow for what is left of a change

sail.clustering.held_out.NearestMean:
  size_weight: 3.0 # above 1, since frames are not independent
  prior_frames: 30.0

sail.clustering.pairs.PairModel:
  prior_seconds: 5.0
  d_prime_offset: 0.5 # so that a d′ near 0 in one stream cannot outweigh the other streams
  spread_prior_segments: 4.0
  cosine_offset: 0.02
  cepstral_offset: 0.1
  states_offset: 1.0
  transition_prior: 6.0
  max_level_gap_db: 8.0
  fall_frames: 4
  prior_changes: 4.0
  constraints: { _target_: sail.clustering.constraints.Constraints }
  gaussians: { _target_: sail.embedding.gaussians.SpeakerGaussians }

sail.clustering.seeding.Seeding:
  dimensions: 32
  groups: 40
  groups_per_section: 12 # more, for each further section
  min_groups: 4 # unless that would be under two segments each
  group_size: 5 # segments, at least, on average
  max_segments: 8000 # that are moved between merges
  sections: { _target_: sail.sections.Sections, whole_seconds: 1200.0 }

sail.clustering.constraints.Constraints:
  prior_seconds: 1.0 # a cluster with this much speech in a window is half present
  prior_windows: 0.5

sail.clustering.cut.OutlierCut:
  full_seconds: 20.0 # with less speech, min_score falls in proportion
