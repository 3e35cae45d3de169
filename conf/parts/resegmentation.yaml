# Refiners. A frame is 10 ms, and a block 100 ms.
sail.resegmentation.tracking.TrackSpeakers:
  switch_in_speech: 0.002 # the probability, in a block, that a chain draws its speaker anew
  switch_in_pause: 0.15
  max_penalty: 5.0 # nats below the best speaker: one odd frame cannot rule a speaker out
  states_weight: 0.02 # neighbouring blocks have nearly the same states
  label_weight: 0.7 # nats a block, for the speaker that the clustering gave a subsegment
  nearby_frames: 3000 # who has talked within this is likely to talk again
  min_prior: 0.005
  prior_frames: 300.0 # of a speaker's model that come from the rest of a long recording
  passes: 2
  counter: { _target_: sail.activity.overlap.SpeakerCounter }
  gaussians: { _target_: sail.embedding.gaussians.SpeakerGaussians }
  sections: { _target_: sail.sections.Sections }

sail.resegmentation.viterbi.Resegmenter:
  pause_frames: 40 # across a pause of this length or more,
  pause_discount: 0.6 # a change costs this much less
  margin_frames: 10 # by which a turn reaches into the pause at a change
  nearby_segments: 400
  prior_frames: 500.0 # of a speaker's model that come from the whole recording

sail.resegmentation.confidence.TurnConfidence:
  # Fitted by benchmarks/fit_confidence.py.
  intercept: -2.73
  weights: { margin: 0.99, duration: 0.64, overlap: 0.06, distinct: 2.66, whole: 1.96 }
  gaussians: { _target_: sail.embedding.gaussians.SpeakerGaussians }
