# Segmenters. A frame is 10 ms.
sail.segmentation.leader_follower.LeaderFollower:
  min_block_frames: 25 # fewer give no usable covariance
  max_gap_frames: 30 # of digital silence, or outside the given speech, that a block may span
  max_silence_share: 0.1 # the paper takes 15 s of silence for granted, which a short clip does not have
  sections: { _target_: sail.sections.Sections, whole_seconds: 3660.0 }

sail.segmentation.phrases.PhraseSubsegments:
  max_pause_frames: 25 # a longer pause ends a subsegment, since that is where speakers change
  min_frames: 20

sail.segmentation.single_speaker.SingleSpeakerSubsegments:
  max_pause_frames: 50 # the speaker may change in a longer pause,
  max_overlap_frames: 20 # or in a longer overlap
  max_seam_frames: 10 # the longest pause that is bridged between windows that do not overlap
  min_frames: 40 # a shorter subsegment is not clustered
  min_frames_of_few: 10 # min_frames falls as low as this, if that is needed to keep `few` subsegments
  few: 8
