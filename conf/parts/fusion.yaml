# DOVER-Lap. Both values are the defaults of its authors' `dover-lap` package; neither was tuned here.
sail.scoring.fusion.DoverLap:
  rank_power: 0.1 # the hypothesis of rank r has the weight r^-rank_power
  smoothing_regions: 0.5 # standard deviation of the Gaussian filter on the votes, in regions; 0 for none
