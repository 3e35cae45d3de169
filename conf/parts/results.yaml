# The sound in the page for listening, as Opus. A long recording gets a lower rate, so that the page opens fast.
sail.results.formats.html.PageSound:
  megabytes: 18.0 # aimed at
  least_kilobits: 10 # a second
  most_kilobits: 32
  complexity: 1 # of the encoder, 0 to 10
