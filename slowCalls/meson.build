shared_library('slowCalls', 'slowCalls.c', 'calls.c', 'durations.c', 'pauses.c', 'report.c',
  'sampler.c', 'tree.c',
  custom_target(input: 'Hook.java', output: 'slowCalls_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
