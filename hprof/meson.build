shared_library('hprof',
  'hprof.c', 'options.c',
  'cpu/calls.c', 'cpu/clock.c', 'cpu/samples.c', 'cpu/times.c',
  'heap/classes.c', 'heap/dump.c', 'heap/dump_binary.c', 'heap/dump_text.c', 'heap/jvm_dump.c',
  'heap/sites.c',
  'heap/walk.c',
  'monitor/monitor_dump.c', 'monitor/monitors.c',
  'output/net.c', 'output/output.c', 'output/records.c', 'output/tally.c', 'output/threads.c',
  'output/traces.c',
  'system/posix.c', 'system/windows.c',
  custom_target(input: ['Hook.java', hook_base], output: 'hprof_hook.c', command: embed_hook),
  dependencies: allocations, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
