# The second paper's system: windows of speech, a GMM of the recording, PCA, and KL divergence.
features: mfcc26 # or mfcc39

kl_threshold: 0.11 # on the paper's scale from 0 to 1
window_seconds: 1.5
longest_pause: 0.6
components: 16
mixtures: 4 # fitted from different starts; divergences are the mean over them
relevance: 8.0 # frames that move a component's mean half-way to a window's
pca: true
pca_dimensions: 16
prior_seconds: 18.0 # a divergence with this much speech behind it counts half

parts:
  activity:
    _target_: sail.activity.energy.SpeechDetector
    longest_pause: ${longest_pause}
  segmenter:
    _target_: sail.segmentation.windows.SpeechWindows
    window_seconds: ${window_seconds}
  embedder:
    _target_: sail.embedding.densities.DensityEmbedder
    components: ${components}
    mixtures: ${mixtures}
    relevance: ${relevance}
    pca: ${pca}
    pca_dimensions: ${pca_dimensions}
  clusterer:
    _target_: sail.clustering.gmm_kl.KlClusterer
    prior_seconds: ${prior_seconds}
  stop:
    _target_: sail.clustering.stopping.UndoWhileAbove
    threshold: ${kl_threshold}
  refiner:
    _target_: sail.pipeline.KeepSegments

tune: { setting: kl_threshold, symbol: θ, score: KL, low: 0.02, high: 0.6, log: true, level: 0.25 }

variants:
  no_pca: { pca: false }
