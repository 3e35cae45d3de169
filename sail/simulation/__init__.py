"""Simulated meetings with exact labels, from recordings of one speaker each."""

from sail.simulation.conditions import Conditions
from sail.simulation.meeting import Meeting
from sail.simulation.microphones import CircularArray, Headsets, LinearArray, MeasuredResponses
from sail.simulation.noise import with_noise
from sail.simulation.voices import Voice

__all__ = [
    "CircularArray",
    "Conditions",
    "Headsets",
    "LinearArray",
    "MeasuredResponses",
    "Meeting",
    "Voice",
    "with_noise",
]
