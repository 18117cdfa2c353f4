shared_library('hprof',
  'calls.c', 'classes.c', 'clock.c', 'dump.c', 'dump_binary.c', 'dump_text.c', 'hprof.c',
  'monitor_dump.c', 'monitors.c', 'net.c', 'options.c', 'output.c', 'records.c', 'samples.c',
  'sites.c', 'tally.c', 'threads.c', 'times.c', 'traces.c', 'walk.c',
  custom_target(input: 'Hook.java', output: 'hprof_hook.c', command: embed_hook),
  dependencies: [allocations, agent_streams], kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
