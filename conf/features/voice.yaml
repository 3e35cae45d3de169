# The front end of sail_plus: fine cepstra, with each frame's level, pitch and voicing.
_target_: sail.features.voice.VoiceFrontEnd
num_ceps: 40
num_mel_bins: 64
frame_length_ms: 32.0 # long enough to resolve the harmonics of a low voice
window: hamming
preemphasis: 0.97
low_freq: 60.0
high_freq: 7000.0 # resamplers differ above this
cepstral_lifter: 0.0
