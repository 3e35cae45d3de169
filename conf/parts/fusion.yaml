# DOVER-Lap. The first three follow its authors' `dover-lap` package; nothing was tuned here.
sail.scoring.fusion.DoverLap:
  rank_power: 0.1 # the hypothesis of rank r has the weight r^-rank_power, which is just enough to break ties
  smoothing_regions: 0.5 # standard deviation of the Gaussian filter on the votes, in regions; 0 for none
  majority_first: false # rank 1 is the hypothesis that agrees least with the others; if true, most
  beam: 8 # groups of speakers that the search for common labels keeps at a time
