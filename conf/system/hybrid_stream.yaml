# hybrid, live. `sail stream --system hybrid` reads this file too. conf/parts/streaming.yaml has the other settings.
_target_: sail.streaming.system.StreamingSystem
cascade: hybrid
models: [segmentation]

latency: 2.0

online:
  _target_: sail.streaming.online.Online
  cutter: { embed_once: false, recut_frames: 600 }
  reclusterer:
    fresh_share: 0.018
    # Fitted by benchmarks/fit_streaming.py.
    added_log_odds: -4.39
    added_weights:
      cepstral_distance: 1.76
      states_distance: 0.39
      cannot_link: 0.95
      must_link: 2.57
      transitions: -1.59
      reliability: 3.72
      few_changes*level_gap: 2.13
      modulation_gap: 2.28
segmentation_model: ${models.segmentation}
runtime: { _target_: sail.networks.runtime.Runtime }
