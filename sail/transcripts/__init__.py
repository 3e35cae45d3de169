"""Who said what: reading a speech recogniser's transcript, and giving each word its speaker."""
