"""Clusterers, which give a hierarchy of partitions, and the rules that pick one."""
