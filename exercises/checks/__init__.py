"""A module for each lesson. check_N checks exercise N, and its docstring is the hint."""
