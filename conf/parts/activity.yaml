# Speech and overlap detection. A frame is 10 ms.
sail.activity.network.SegmentationNetwork:
  min_hop_seconds: 2.5 # between the windows of a short recording
  level: 0.1 # RMS of a window; the network scales its input too, but not what lies below -50 dBFS
  projection: lstm_states.npy
  echo: { _target_: sail.activity.echo.EchoCanceller }
  runtime: { _target_: sail.networks.runtime.Runtime }

sail.activity.echo.EchoCanceller:
  min_delay_seconds: 0.06 # earlier reflections belong to the room
  max_delay_seconds: 0.6
  min_peak: 13.0 # times the cepstrum's mean magnitude; speech without an echo stays under 11

sail.activity.overlap.SpeakerCounter:
  speech_threshold: 0.6 # above a half, since bridging pauses adds speech
  overlap_threshold: 0.5

sail.activity.overlap.NetworkActivity:
  counter: { _target_: sail.activity.overlap.SpeakerCounter }
  sure_speech: 0.98 # where the network is this sure for a second, speech over music is not taken for music
  voice: { _target_: sail.activity.energy.VoiceDetector }

sail.activity.energy.SpeechDetector:
  min_frames: 10
  margin_frames: 5 # words begin and end under the threshold
  voice: { _target_: sail.activity.energy.VoiceDetector }

sail.activity.energy.NoiseFloor:
  step_frames: 15 # longer than the closure of a stop
  window_steps: 100 # 15 s, in which even hurried speech falls close to the floor
  smoothing_frames: 5

sail.activity.energy.VoiceDetector:
  floor: { _target_: sail.activity.energy.NoiseFloor }
  music: { _target_: sail.activity.music.MusicDetector }
  min_snr_db: 4.0 # steady noise stays under this
  min_voiced_snr_db: 2.5 # enough where voicing is there to confirm it
  peak_quantile: 0.95 # of the loud frames' SNR
  vowel_level: 0.2 # of the way from the floor to that peak: clean recordings have audible breaths
  edge_level: 0.12 # the same for sound next to a vowel
  min_voicing: 0.085
  voicing_quantile: 0.9 # of the loud frames' voicing; it is the recording's typical voicing
  voicing_share: 0.3 # of the typical voicing, which a vowel must have as well as min_voicing
  max_pitch_step: 0.07 # in ln Hz, from one frame to the next
  min_vowel_frames: 6
  vowel_gap_frames: 200 # sound between two vowels that are this close may be speech
  vowel_reach_frames: 35 # so may sound this close to one vowel
  min_vowel_density: 0.1 # near speech, at least this share of the loud frames are vowels
  density_reach_frames: 150 # to each side, for that share

sail.activity.music.MusicDetector:
  window_frames: 100
  lag_frames: 8
  coarse_ceps: 10
  max_glide: 0.15 # in ln Hz; a larger step is another note
  max_log_odds: 3.0
  change_penalty: 300.0
  # Fitted by benchmarks/fit_music.py.
  intercept: -3.42
  weights:
    coarse_persistence: -3.6
    fine_persistence: 6.95
    level_change: -1.1
    voicing: -2.14
    held_pitch: 3.74
    gliding_pitch: -7.35
