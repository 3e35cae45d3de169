"""Stage 0: from the files of a corpus to checked recordings and Kaldi data directories."""
