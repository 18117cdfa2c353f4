shared_library('exceptionTracker', 'exceptionTracker.c', 'choice.c', 'code.c', 'example.c',
  'report.c', 'rows.c', 'unseen.c',
  custom_target(input: 'Hook.java', output: 'exceptionTracker_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
