shared_library('callWatch', 'callWatch.c', 'call.c', 'probes.c', 'variables.c',
  custom_target(input: 'Hook.java', output: 'callWatch_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
