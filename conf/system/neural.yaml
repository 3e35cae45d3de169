# A segmentation network finds speech and overlap; speaker embeddings of part of the speech say who talks.
features: voice
models: [segmentation, embedding]

distance: 0.2
least_distance: 0.15
hop_seconds: 10.0
min_windows: 24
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
  segmenter:
    _target_: sail.segmentation.embedded.EmbeddedPieces
    model: ${models.embedding}
    share: ${embedded_share}
    min_seconds: ${min_embedded_seconds}
    pieces:
      _target_: sail.segmentation.solo.SoloPieces
      piece_seconds: ${piece_seconds}
  clusterer:
    _target_: sail.clustering.centroids.CentroidClusterer
    least_distance: ${least_distance}
    hints: { _target_: sail.clustering.local_speakers.NetworkHints, apart: 0.4, same: 0.0 }
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${distance}
  refiner:
    _target_: sail.resegmentation.tracking.TrackSpeakers
    bridge_seconds: ${bridge_seconds}

# The setting that stage 3 tunes, and the range it tries.
tune: { setting: distance, symbol: d, score: distance, low: 0.15, high: 0.5, log: true }
