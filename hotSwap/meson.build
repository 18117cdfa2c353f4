shared_library('hotSwap', 'hotSwap.c', 'files.c', 'report.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
