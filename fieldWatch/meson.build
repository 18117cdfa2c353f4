shared_library('fieldWatch', 'fieldWatch.c', 'unseen.c', 'virtual.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
