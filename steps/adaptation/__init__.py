"""`adapt=segmentation`: a recipe fine-tunes the segmentation network, and reports it as a variant."""
