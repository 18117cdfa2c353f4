shared_library('mtrace', 'mtrace.c', 'counters.c', 'dormant.c', 'launcher.c', 'methods.c',
  'report.c', custom_target(input: 'Hook.java', output: 'mtrace_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
