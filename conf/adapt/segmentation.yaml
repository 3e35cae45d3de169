# Fine-tune the segmentation network on the corpus's train set: see docs/adaptation.md.
_target_: sail.training.plan.Training
device: auto # cpu, cuda, or auto: cuda where there is one
held_out_share: 0.15 # of the recordings of train, if the corpus has no dev set to tune on
seed: 0
steps: 1600
batch_windows: 8 # of ten seconds each
level: 0.1 # RMS of a window, as when the network runs
learning_rate: 0.003 # at its peak; high, because the stock weights are large (standard deviation 0.9)
warmup_share: 0.02 # the rate rises over this share of the steps, then falls in a line to 0
gradient_decay: 0.9 # Adam's β1
square_decay: 0.98 # Adam's β2
max_gradient_norm: 1.0
average_share: 0.04 # a moving average of the weights is kept, over about this share of the steps
blends: [0.5, 0.75, 1.0] # a check tries these shares of the way from the stock weights to that average
checks: 10 # how many times the held-out recordings are scored
patience: 5 # stop after this many checks in a row with no new best
check_windows: 120 # a check scores at most this many windows, evenly spaced
checkpoint_steps: 25 # a kill loses at most this many steps

# Each `_share` is the share of the training windows that get that change.
augmentation:
  _target_: sail.training.augmentation.Augmentation
  speed_share: 0.8
  speed_change: 0.15 # up to this much faster or slower, which makes new voices
  overlap_share: 0.4 # a little speech of another speaker of the recording is added
  overlap_min_seconds: 0.4
  overlap_max_seconds: 2.5
  overlap_gain_db: 4.0 # up to this much louder or quieter
  noise_share: 0.2 # white to brown noise
  noise_min_snr_db: 15.0
  noise_max_snr_db: 30.0
