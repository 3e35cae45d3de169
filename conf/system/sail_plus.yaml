# SAIL without its weak points: adaptive speech detection, held-out clustering and resegmentation.
features: voice

separation: 2.75
least_separation: 2.1
piece_seconds: 1.0
longest_pause: 0.6
change_penalty: 15.0

parts:
  activity:
    _target_: sail.activity.energy.SpeechDetector
    longest_pause: ${longest_pause}
  segmenter:
    _target_: sail.segmentation.phrases.PhraseSubsegments
    piece_seconds: ${piece_seconds}
  embedder:
    _target_: sail.embedding.cells.CellEmbedder
  clusterer:
    _target_: sail.clustering.held_out.HeldOutClusterer
    room_change: { added_log_odds: -0.5 } # what is left of the change can split a voice
    pairs:
      even_score: 2.49
      slope: 5.0
      # Fitted by benchmarks/fit_pairs.py.
      intercept: 1.9
      weights:
        d_prime_spectrum: 2.95
        d_prime_deltas: 4.5
        d_prime_pitch: 2.74
        reliability: -5.61
        transitions: -8.78
        few_changes*level_gap: -5.12
        few_changes: -1.63
        few_changes*transitions: 6.77
        modulation_gap: -5.06
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${separation}
    min_threshold: ${least_separation}
  cut:
    _target_: sail.clustering.cut.OutlierCut
    min_score: ${least_separation}
  refiner:
    _target_: sail.resegmentation.viterbi.Resegmenter
    change_penalty: ${change_penalty}
  # With several microphones:
  screen:
    _target_: sail.spatial.screening.ChannelScreen
  locator:
    _target_: sail.spatial.locating.Locator
  seating:
    _target_: sail.spatial.seating.Seating
    segmenter:
      piece_seconds: ${piece_seconds}

# The threshold that stage 3 tunes, the range that it tries, and the setting that follows labelling habits.
tune:
  setting: separation
  symbol: d′
  score: separation
  low: 2.1
  high: 6.0
  log: true
  also:
    longest_pause: [0.2, 0.3, 0.45, 1.0, 1.5]
