shared_library('waiters', 'waiters.c', 'older.c', 'records.c', 'report.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
