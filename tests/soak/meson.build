# test_fuzz.py links these with libFuzzer. Here they get the warnings, and a place in the lint.
static_library('fuzz_options', 'fuzz_options.c', include_directories: '../../agent_util',
  dependencies: agent_util)
static_library('fuzz_filter', 'fuzz_filter.c', dependencies: agent_util)
