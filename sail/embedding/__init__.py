"""Embedders: a vector for each subsegment."""
