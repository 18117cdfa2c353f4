allocations = declare_dependency(
  link_with: static_library('allocations',
    'allocations.c', 'census.c', 'live.c', 'probes.c', 'rewriting.c', 'sites.c',
    dependencies: instrument,
    gnu_symbol_visibility: 'hidden'),
  include_directories: '.',
  dependencies: instrument)
