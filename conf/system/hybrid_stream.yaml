# hybrid, live. `sail stream --system hybrid` reads this file too. conf/parts/streaming.yaml has the other settings.
_target_: sail.streaming.system.StreamingSystem
cascade: hybrid
models: [segmentation]

latency: 2.0

online:
  _target_: sail.streaming.online.Online
  cutter: { embed_once: false, enough_frames: 75 }
  reclusterer: { fresh_share: 0.018 }
segmentation_model: ${models.segmentation}
runtime: { _target_: sail.networks.runtime.Runtime }
