shared_library('waiters', 'waiters.c', 'books.c', 'report.c', 'sites.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
