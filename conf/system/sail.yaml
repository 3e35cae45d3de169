# The SAIL paper's system: leader-follower segments, incremental Gaussian mixtures, the ICR stop.
features: mfcc12

eta: 0.0804 # tuned on six simulated 20-minute meetings; see docs/results.md
block_seconds: 2.0
silence_seconds: 15.0
update_silence: false # true is the second column of Table III

parts:
  segmenter:
    _target_: sail.segmentation.leader_follower.LeaderFollower
    block_seconds: ${block_seconds}
    silence_seconds: ${silence_seconds}
    update_silence: ${update_silence}
  clusterer:
    _target_: sail.clustering.igmm.IgmmClusterer
  stop:
    _target_: sail.clustering.stopping.UndoWhileAbove
    threshold: ${eta}
  refiner:
    _target_: sail.pipeline.KeepSegments

# The setting that stage 3 tunes, and the range it tries. The paper tunes it for each corpus, so weaker evidence
# than usual replaces the shipped value: `level` is that of the test.
tune: { setting: eta, symbol: η, score: ICR, low: 0.01, high: 0.7, log: true, level: 0.25 }

# Further rows of the results.
variants:
  paper: { eta: 0.225 }
