shared_library('threadViewer', 'threadViewer.c', 'locks.c', 'monitors.c', 'moves.c', 'parked.c', 'report.c', 'virtual.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
