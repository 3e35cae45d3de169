format: 1
system: bic
bic_lambda: 25.0
tuned_on: given
