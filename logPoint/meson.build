shared_library('logPoint', 'logPoint.c', 'locals.c', dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
