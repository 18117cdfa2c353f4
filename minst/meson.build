shared_library('minst', 'minst.c', 'bridge.c', 'names.c',
  custom_target(input: 'Hook.java', output: 'minst_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: ['Sample.java', 'MyHook.java'], kwargs: sample)
