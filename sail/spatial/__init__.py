"""Using several microphones, with no knowledge of where they stand."""
