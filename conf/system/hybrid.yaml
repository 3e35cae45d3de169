# A segmentation network finds speech and overlap; the clustering of sail_plus says who talks.
features: voice
models: [segmentation]

separation: 2.6
least_separation: 2.0
hop_seconds: 10.0
min_windows: 24
speech_threshold: 0.6
overlap_threshold: 0.5
piece_seconds: 1.0
bridge_seconds: 0.4

parts:
  network:
    _target_: sail.activity.network.SegmentationNetwork
    model: ${models.segmentation}
    hop_seconds: ${hop_seconds}
    min_windows: ${min_windows}
  activity:
    _target_: sail.activity.overlap.NetworkActivity
  segmenter:
    _target_: sail.segmentation.single_speaker.SingleSpeakerSubsegments
    piece_seconds: ${piece_seconds}
  embedder:
    _target_: sail.embedding.supervectors.SupervectorEmbedder
  clusterer:
    _target_: sail.clustering.held_out.HeldOutClusterer
    room_change: { added_log_odds: 0.7 }
    pairs:
      even_score: 1.9
      slope: 7.0
      # Fitted by benchmarks/fit_pairs.py.
      intercept: 6.61
      weights:
        d_prime_spectrum: 3.38
        d_prime_deltas: 5.05
        d_prime_pitch: 1.54
        d_prime_states: 5.6
        reliability: -13.59
        transitions: -10.25
        must_link: -4.17
        modulation_gap: -7.4
        few_changes: -6.39
        few_changes*level_gap: -9.43
        few_changes*transitions: 12.29
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${separation}
    min_threshold: ${least_separation}
  cut:
    _target_: sail.clustering.cut.OutlierCut
    min_score: ${least_separation}
  refiner:
    _target_: sail.resegmentation.tracking.TrackSpeakers
    bridge_seconds: ${bridge_seconds}
    counter:
      speech_threshold: ${speech_threshold}
      overlap_threshold: ${overlap_threshold}
  # With several microphones:
  screen:
    _target_: sail.spatial.screening.ChannelScreen
  locator:
    _target_: sail.spatial.locating.Locator
  seating:
    _target_: sail.spatial.seating.Seating
    segmenter:
      piece_seconds: ${piece_seconds}
    clusterer: # its voices say little about people who never take turns, so their seats count for more
      weights: { one: 1.2, far: 1.2, between: -3.2, apart*between: 3.0, far*between: 4.0 }
      scarce_weights: { one: -4.2, far: -1.2, between: 3.2, apart*between: -3.0, far*between: -3.0 }

# The threshold that stage 3 tunes, the range that it tries, and the settings that follow labelling habits.
tune:
  setting: separation
  symbol: d′
  score: separation
  low: 2.0
  high: 6.0
  log: true
  also:
    speech_threshold: [0.2, 0.35, 0.5, 0.7, 0.8]
    overlap_threshold: [0.25, 0.35, 0.65, 0.8]
    bridge_seconds: [0.0, 0.1, 0.2, 0.3, 0.6, 1.0, 1.5]
