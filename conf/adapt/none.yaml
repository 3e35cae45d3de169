# The segmentation network is used as it is.
{}
