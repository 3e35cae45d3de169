# A segmentation network finds speech and overlap; speaker embeddings of part of the speech say who talks.
features: voice
models: [segmentation, embedding]

distance: 0.2
least_distance: 0.15
hop_seconds: 10.0
min_windows: 24
speech_threshold: 0.6
overlap_threshold: 0.5
piece_seconds: 2.5
embedded_share: 0.33
min_embedded_seconds: 150.0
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
    _target_: sail.embedding.neural.NeuralEmbedder
    model: ${models.embedding}
    embedded_share: ${embedded_share}
    min_embedded_seconds: ${min_embedded_seconds}
  clusterer:
    _target_: sail.clustering.held_out.HeldOutClusterer
    fit: { _target_: sail.clustering.held_out.NearestDirection }
    room_change: null # CAM++ was trained to ignore the room
    seeding: { groups: 64, group_size: 1 }
    pairs:
      even_score: 0.168
      slope: 10.0
      # Fitted by benchmarks/fit_pairs.py.
      intercept: 13.71
      weights:
        cosine_distance: 12.35
        reliability: 9.68
        log_reliability: 2.29
        transitions: -13.9
        few_changes*level_gap: -4.82
        cannot_link: 2.41
        few_changes: -1.19
        few_changes*transitions: 3.78
        modulation_gap: -9.91
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${distance}
    min_threshold: ${least_distance}
  cut:
    _target_: sail.clustering.cut.OutlierCut
    min_score: ${least_distance}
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
      share: ${embedded_share}
      min_seconds: ${min_embedded_seconds}

# The threshold that stage 3 tunes, the range that it tries, and the settings that follow labelling habits.
tune:
  setting: distance
  symbol: d
  score: distance
  low: 0.15
  high: 0.5
  log: true
  also:
    speech_threshold: [0.2, 0.35, 0.5, 0.7, 0.8]
    overlap_threshold: [0.25, 0.35, 0.65, 0.8]
    bridge_seconds: [0.0, 0.1, 0.2, 0.3, 0.6, 1.0, 1.5]
