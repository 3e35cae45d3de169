# Accent classifiers. The files of conf/classifier/ have their main settings.
sail.accents.gmm.DensityClassifier:
  delta_frames: 2 # to each side
  fitter: { _target_: sail.accents.gmm.EvenFitter }
  projection: { _target_: sail.pca.Pca }

sail.accents.gmm.LikelihoodClassifier:
  fitter: { _target_: sail.accents.gmm.EvenFitter }

sail.accents.gmm.EvenFitter:
  fitted_frames: 20000
  fitter: { _target_: sail.mixture.MixtureFitter, iterations: 8 }
sail.accents.lstm.LstmClassifier:
  stacked_frames: 3 # in one step of the LSTM, which makes the sequences a third as long
  excerpt_steps: 40 # 1.2 s
  batch_size: 32
  max_gradient_norm: 1.0
