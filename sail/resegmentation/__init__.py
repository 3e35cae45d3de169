"""Resegmenters: from a label for each segment to turns."""
