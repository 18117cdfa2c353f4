shared_library('fieldWatch', 'fieldWatch.c', 'fields.c', 'unseen.c', 'virtual.c', 'watches.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
