"""Live diarization: audio in as it arrives, and turns out a fixed time later. `online.py` has the outline."""
