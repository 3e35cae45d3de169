# SAIL without its weak points: adaptive speech detection, held-out clustering and resegmentation.
features: voice

separation: 2.75
least_separation: 2.1
piece_seconds: 1.0
longest_pause: 0.6
change_penalty: 15.0

parts:
  segmenter:
    _target_: sail.segmentation.pieces.SpeechPieces
    piece_seconds: ${piece_seconds}
    detector:
      _target_: sail.activity.energy.SpeechDetector
      longest_pause: ${longest_pause}
  clusterer:
    _target_: sail.clustering.held_out.HeldOutClusterer
    least_separation: ${least_separation}
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${separation}
  refiner:
    _target_: sail.resegmentation.viterbi.Resegmenter
    change_penalty: ${change_penalty}

# The setting that stage 3 tunes, and the range it tries.
tune: { setting: separation, symbol: d′, score: separation, low: 2.1, high: 6.0, log: true }
