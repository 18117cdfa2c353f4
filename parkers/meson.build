shared_library('parkers', 'parkers.c', 'parks.c', 'unsafe_parks.c',
  custom_target(input: 'Hook.java', output: 'parkers_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
