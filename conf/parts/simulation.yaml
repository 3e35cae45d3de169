# Simulated meetings. docs/simulation.md says how a recipe overrides each of these.

# For meetings that are made from Python. The sim and demo recipes have ranges of their own.
sail.simulation.conditions.Conditions:
  overlap: 0.08
  evenness: 3.0
  rt60: 0.3
  direct_db: 8.0
  level_spread_db: 6.0
  snr_db: 25.0
  noise_slope: 1.0
  telephone: false

sail.simulation.voices.Phrasing:
  shortest_seconds: 0.2
  longest_pause_seconds: 0.2 # as in DIHARD's references
  least_range_db: 10
  above_floor_db: 8
  surely_speech_db: 15
  surely_silence_db: 35
  weakest_peak_db: 12

# Lengths are log-normal: [median in seconds, standard deviation of the logarithm].
sail.simulation.conversation.TurnTaking:
  turn: [4.0, 0.9]
  longest_turn_seconds: 60
  short_reply: [0.7, 0.4]
  short_reply_chance: 0.2
  pause: [0.2, 0.8]
  longest_pause_seconds: 1.5
  gap: [0.35, 0.8]
  lull: [2.0, 0.5]
  lull_chance: 0.06
  interruption: [0.5, 0.6]
  backchannel: [0.5, 0.4]

# Sizes are in metres. A pair is a range that each meeting or seat draws from.
sail.simulation.room.Room:
  length: [4.5, 7.0]
  width: [4.0, 5.5]
  height: [2.5, 3.0]
  seat_distance: [0.8, 1.4]
  mouth_height: 1.2
  table_height: 0.75
  max_order: 24

sail.simulation.microphones.OneMicrophone:
  direct_spread_db: 6

# As in AMI.
sail.simulation.microphones.CircularArray:
  channels: 8
  radius: 0.1
  head_movement: 0.1
  poses: 3
  gain_spread_db: 2
  room: { _target_: sail.simulation.room.Room }

# As long as one of CHiME's arrays.
sail.simulation.microphones.LinearArray:
  channels: 4
  length: 0.226
  head_movement: 0.1
  poses: 3
  gain_spread_db: 2
  room: { _target_: sail.simulation.room.Room }

sail.simulation.microphones.Headsets:
  distance: [0.05, 0.2]
  unworn: 0
  gain_spread_db: 12
  room: { _target_: sail.simulation.room.Room }
