shared_library('gctest', 'gctest.c', 'pauses.c', dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
