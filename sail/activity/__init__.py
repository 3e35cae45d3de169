"""Speech and overlap detection: how many people talk in each frame."""
