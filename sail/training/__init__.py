"""Fine-tuning the segmentation network on labelled recordings. It needs PyTorch, the extra `adapt`."""
