# neural, live. `sail stream --system neural` reads this file too. conf/parts/streaming.yaml has the other settings.
_target_: sail.streaming.system.StreamingSystem
cascade: neural
models: [segmentation, embedding]

latency: 2.0

online:
  _target_: sail.streaming.online.Online
segmentation_model: ${models.segmentation}
embedding_model: ${models.embedding}
runtime: { _target_: sail.networks.runtime.Runtime }
