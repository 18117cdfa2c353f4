shared_library('versionCheck', 'versionCheck.c', 'capabilities.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
