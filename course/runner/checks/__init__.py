"""A module for each chapter. check_N checks exercise N, and its docstring is the hint.
check_lesson checks the lesson's own numbers, and runs it with no options."""
