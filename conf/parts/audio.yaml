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
  frame_seconds: 0.032
  floor_percentile: 10.0 # of the frames' power in a block
  peak_percentile: 98.0
  speech_range_db: 9.0 # a channel whose peak is this far above its floor holds speech
  excess_noise_db: 10.0 # a noisy channel's floor is this far above that of the channels with speech,
  harmless_noise_db: 25.0 # and less than this far below their peak
  lookahead_seconds: 30.0
