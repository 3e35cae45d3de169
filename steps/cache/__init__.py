"""Stored results, each named by a hash of all that it depends on."""
