shared_library('offHeap', 'offHeap.c', 'callers.c', 'counters.c', 'fields.c', 'ledger.c', 'older.c',
  'probes.c', 'process.c', 'report.c', 'resident.c', 'sources.c', 'threads.c',
  custom_target(input: 'Hook.java', output: 'offHeap_hook.c', command: embed_hook),
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
