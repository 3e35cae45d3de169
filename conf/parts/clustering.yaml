# Clusterers. Their modules have the formulas.
sail.clustering.bounded.BoundedAgglomeration:
  sections: { _target_: sail.sections.Sections, whole_seconds: 3660.0 } # an hour, and a minute's grace
  clusters_kept: 32
  sections_pooled: 3

sail.clustering.igmm.IgmmClusterer:
  agglomeration: { _target_: sail.clustering.bounded.BoundedAgglomeration }
sail.clustering.bic.BicClusterer:
  agglomeration: { _target_: sail.clustering.bounded.BoundedAgglomeration }
sail.clustering.gmm_kl.KlClusterer:
  agglomeration: { _target_: sail.clustering.bounded.BoundedAgglomeration }

sail.clustering.held_out.HeldOutClusterer:
  moves: 3 # rounds after each merge
  size_weight: 3.0 # of a cluster's size as a prior; above 1, since frames are not independent
  mean_prior_frames: 30.0
  spread_prior_segments: 4.0
  gap_prior_frames: 250.0
  stream_weights: [0.35, 0.42, 0.23] # spectrum, deltas, pitch
  d_prime_offset: 0.5 # so that no one stream can make two people the same
  transition_weight: 1.5
  transition_prior: 6.0
  count_power: 0.1
  max_count: 6
  monologue_margin: 0.6
  monologue_seconds: [40.0, 60.0]
  monologue_changes: [2.0, 6.0]
  seeding: { _target_: sail.clustering.seeding.Seeding }
  constraints: { _target_: sail.clustering.constraints.Constraints, cannot_link: 0.55, must_link: 0.35 }
  channel: { _target_: sail.clustering.channel.ChannelCompensation }

sail.clustering.seeding.Seeding:
  dimensions: 32
  iterations: 6
  groups: 40
  groups_per_section: 12 # more, for each further section
  min_groups: 4 # unless that would be under two segments each
  group_size: 5 # segments, at least, on average
  max_segments: 8000 # that are moved between merges
  sections: { _target_: sail.sections.Sections, whole_seconds: 1200.0 }

sail.clustering.channel.ChannelCompensation:
  min_segments: 900
  block_segments: 150 # a few minutes
  dimensions: 30
  iterations: 6
  min_contrast: 2.5 # variance between blocks over that within them
  floor_quantile: 0.03
  min_floor_change: 1.0 # in log energy: about 4 dB
  clear_separation: 3.5
  min_voices: 3 # on each side, or the change may be one of speakers
  min_voice_share: 0.03 # of a side's segments
  across: 0.75 # what is left of the change still makes two voices seem further apart

sail.clustering.centroids.CentroidClusterer:
  grouping: { _target_: sail.clustering.centroids.CentroidGrouping }
  clusters_kept: 32
  constraints: { _target_: sail.clustering.constraints.Constraints, cannot_link: 0.4, must_link: 0.0 }
  sections: { _target_: sail.sections.Sections }

sail.clustering.centroids.CentroidGrouping:
  prior_seconds: 2.0
  prior_share: 0.0035
  prior_sections: 0.15

sail.clustering.constraints.Constraints:
  prior_seconds: 1.0 # a cluster with this much speech in a window is half present
  prior_windows: 0.5

sail.clustering.cut.OutlierCut:
  full_seconds: 20.0 # with less speech, min_score falls in proportion
