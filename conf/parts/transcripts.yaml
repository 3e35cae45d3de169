# Giving words their speakers. Set by reasoning, and checked on Whisper's output for the demo's voices.
sail.transcripts.attribution.Attribution:
  gap_weight: 0.25 # a second between a word and a turn counts against this many seconds of overlap
  change_cost: 0.03 # seconds of overlap that a change of speaker must gain, inside a cue
  sentence_cost: 0.3 # the same inside a sentence, for a word with times of its own
  estimated_sentence_cost: 0.7 # and for a word whose time is estimated
  longest_sentence: 60 # words; a longer stretch without a full stop is taken as not punctuated

# When a transcript cannot be the recording's.
sail.transcripts.fit.FitCheck:
  slack: 2.0 # seconds by which a word may miss the recording, or the speech
  window: 30.0 # seconds; Whisper's last window can reach this far past the end
  most_past_end: 0.1 # share of the words
  most_in_silence: 0.8 # share of the words; half of it gets a warning
  least_words: 20 # with fewer, words in silence prove nothing

# Cues for a transcript that has only words, such as CTM.
sail.transcripts.words.CueLimits:
  pause: 0.8 # seconds
  seconds: 7.0
  characters: 84
