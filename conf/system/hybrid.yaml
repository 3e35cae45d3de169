# A segmentation network finds speech and overlap; the clustering of sail_plus says who talks.
features: voice
models: [segmentation]

separation: 2.6
least_separation: 2.0
hop_seconds: 10.0
min_windows: 24
piece_seconds: 1.0
bridge_seconds: 0.4

parts:
  network:
    _target_: sail.activity.network.SegmentationNetwork
    model: ${models.segmentation}
    hop_seconds: ${hop_seconds}
    min_windows: ${min_windows}
  segmenter:
    _target_: sail.segmentation.solo.SoloPieces
    piece_seconds: ${piece_seconds}
  clusterer:
    _target_: sail.clustering.held_out.HeldOutClusterer
    least_separation: ${least_separation}
    hints: { _target_: sail.clustering.local_speakers.NetworkHints, apart: 0.55, same: 0.35 }
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${separation}
  refiner:
    _target_: sail.resegmentation.tracking.TrackSpeakers
    bridge_seconds: ${bridge_seconds}

# The setting that stage 3 tunes, and the range it tries.
tune: { setting: separation, symbol: d′, score: separation, low: 2.0, high: 6.0, log: true }
