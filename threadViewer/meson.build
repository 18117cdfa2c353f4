shared_library('threadViewer',
  'threadViewer.c', 'entered.c', 'jdk_fields.c', 'locals.c', 'locks.c', 'monitors.c', 'moves.c',
  'parked.c', 'report.c', 'snapshot.c', 'virtual.c',
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
