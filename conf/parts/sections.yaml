# A long recording is worked through in equal sections, which bounds time and memory.
sail.sections.Sections:
  seconds: 1200.0
  whole_seconds: 1800.0 # a recording up to this long is one section
