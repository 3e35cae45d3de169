format: 1
system: bic
bic_lambda: 50.0
tuned_on: train
protocol: forgiving
der: 47.45
