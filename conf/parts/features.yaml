# The settings of front ends that the files of conf/features/ share.
sail.features.filterbank.Filterbank: # Kaldi's defaults, on which embedding models are trained
  preemphasis: 0.97
  low_freq: 20.0
  high_freq: 8000.0

sail.features.mfcc.Mfcc:
  use_energy: false
  cepstral_lifter: 22.0
  delta_order: 0
  delta_frames: 2 # to each side
  chunk_ms: 25 # the chunks of which SAIL makes its silence cluster

sail.features.voice.VoiceFrontEnd:
  spectral_floor: 0.0001 # of a frame's mean band: what lies 40 dB down is codec noise or an empty band
  level_low_freq: 150.0 # clear of rumble,
  level_high_freq: 4000.0 # and all there at a sampling rate of 8 kHz
  min_pitch: 65.0 # Hz
  max_pitch: 420.0
  pitch_candidates: 64
  pitch_frames: 5 # a voice holds its pitch for this long, and a chance peak in noise does not
  harmonics_high_freq: 2000.0 # above it, harmonics are smeared by any change of pitch within the frame
  harmonics_fade_hz: 800.0
  first_trough_weight: 0.5 # of the comb between 0 Hz and the pitch
  min_tilt_gain: 0.03 # limits how far the lowest bins are raised to undo the pre-emphasis
  formant_width_hz: 130.0 # the combs are blind to anything broader
