shared_library('heapTracker', 'heapTracker.c', 'count.c', 'missed.c', 'report.c', 'weights.c',
  custom_target(input: ['Hook.java', hook_base], output: 'heapTracker_hook.c', command: embed_hook),
  dependencies: allocations, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
