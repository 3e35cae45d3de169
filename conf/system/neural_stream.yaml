# neural, live. `sail stream --system neural` reads this file too. conf/parts/streaming.yaml has the other settings.
_target_: sail.streaming.system.StreamingSystem
cascade: neural
models: [segmentation, embedding]

latency: 2.0

online:
  _target_: sail.streaming.online.Online
  reclusterer:
    # Fitted by benchmarks/fit_streaming.py.
    added_log_odds: 0.25
    added_weights:
      cepstral_distance: 0.35
      cannot_link: 2.52
segmentation_model: ${models.segmentation}
embedding_model: ${models.embedding}
runtime: { _target_: sail.networks.runtime.Runtime }
