# Reading audio. These are round values; none was tuned on a corpus.

sail.io.timeline.Timeline:
  tolerance: 0.1 # seconds that samples may be off their timestamps; FFmpeg's resampler allows the same
  longest_packet: 0.13 # seconds; timestamps may also be off by one packet up to this long (AAC at 8 kHz)
  priming: 0.2 # seconds at the start of a track that a decoder may hold back
  lookahead: 10.0 # seconds for which a jump must last; a shorter one is a wrong timestamp
  max_overlap: 0.5 # seconds; a longer jump back starts a new part, as in files joined end to end
  max_broadcast_gap: 3600.0 # seconds; so does a longer jump forward, in formats whose clock may restart

sail.io.live.Live:
  lookahead: 0.2 # seconds for which a jump must last; only audio after a jump waits for it

sail.io.tracks.TrackChoice:
  silent_peak: 0.0002 # of full scale; a track that never passes it is empty

sail.io.mixing.Downmix:
  mirror_correlation: 0.7 # a channel that correlates below minus this with the loudest is inverted
  frame_seconds: 0.064
  samples_per_frame: 64 # from which its power is estimated
  floor_percentile: 10.0 # of the frames' power in a block
  peak_percentile: 98.0
  speech_range_db: 9.0 # a channel whose peak is this far above its floor holds speech
  excess_noise_db: 10.0 # a noisy channel's floor is this far above that of the channels with speech,
  harmless_noise_db: 25.0 # and less than this far below their peak
  lookahead_seconds: 30.0

sail.spatial.clocks.ClockSearch:
  max_drift: 0.001 # seconds a second
  # The rough search.
  onset_rate: 100 # frames a second
  onset_piece_seconds: 30.0
  waveform_rate: 2000 # Hz
  waveform_piece_seconds: 4.0
  pieces: 24 # at most, each found by itself in the other recording
  piece_tolerance: 0.05 # seconds by which the pieces may disagree, beyond drift
  equal_match: 0.95 # of a piece's best match
  # The fine search, on the samples.
  windows: 400 # at most
  window_seconds: 1.0
  search_seconds: 0.5 # to each side; also the longest echo of a call
  least_peak: 6.0 # standard deviations of the cross-correlation near the peak
  same_place: 1.5 # samples by which the delays of one talker may differ
  least_windows: 3 # that agree on a delay
  least_agreed: 0.25 # of the windows with a peak; fewer can agree by chance
  # When recordings are left as they are.
  opening_seconds: 120.0 # if this much shows them in step, no more is read
  travel_seconds: 0.015 # a delay that the sound's way through the room explains
  least_drift: 2.0 # samples over the whole recording
  drift_evidence: 1.5 # a drift must bring this many times as many pairs of delays to agree
  least_shared: 0.25 # of a recording's loudest windows; with fewer, it holds only an echo of the other

sail.spatial.delay_and_sum.DelayAndSum:
  hop_seconds: 0.256 # the window is twice this
  max_delay_seconds: 0.03
  candidates: 4 # peaks of the cross-correlation in each window
  least_peak: 5.0 # standard deviations; below it, the last delay is kept
  change_cost: 2.0 # standard deviations of peak height that a change of delay must gain
  weight_rate: 0.05 # of adaptation, for each hop
  least_agreement: 0.5 # of the median microphone's correlation with the others; below it, one is left out
  reference_seconds: 120.0 # at the start, from which the reference microphone is chosen
