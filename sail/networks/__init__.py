"""Pretrained networks: where their files are, and how they are run.

`models` finds a file, and `session` opens it: in floats (`engine`), or in 16-bit integers (`integer_form`).
"""
