shared_library('template', 'template.c', dependencies: agent_util, kwargs: agent + {'install': false})
custom_target(input: 'Sample.java', kwargs: sample)
