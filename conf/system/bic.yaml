# The SAIL paper's baseline: the same segments, one Gaussian a cluster, the BIC stop.
features: mfcc12

bic_lambda: 9.32 # tuned on six simulated 20-minute meetings; see docs/results.md
block_seconds: 2.0
silence_seconds: 15.0
update_silence: false

parts:
  segmenter:
    _target_: sail.segmentation.leader_follower.LeaderFollower
    block_seconds: ${block_seconds}
    silence_seconds: ${silence_seconds}
    update_silence: ${update_silence}
  clusterer:
    _target_: sail.clustering.bic.BicClusterer
  stop:
    _target_: sail.clustering.stopping.StopAtFirstAbove
    threshold: ${bic_lambda}
  refiner:
    _target_: sail.pipeline.KeepSegments

tune: { setting: bic_lambda, symbol: λ, score: λ at which ΔBIC is 0, low: 0.5, high: 50.0, log: true, level: 0.25 }

variants:
  paper: { bic_lambda: 25.0 }
