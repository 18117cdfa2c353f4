shared_library('fieldWatch', 'fieldWatch.c', dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
