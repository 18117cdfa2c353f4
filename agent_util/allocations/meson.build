allocations_lib = static_library('agent_allocations',
  'arrays.c', 'census.c', 'context.c', 'counters.c', 'live.c', 'places.c', 'probes.c',
  'rewriting.c', 'shortcuts.c', 'sites.c', 'state.c', 'tracking.c', 'trust.c', 'unseen.c',
  include_directories: '..',
  dependencies: instrument,
  gnu_symbol_visibility: 'hidden',
  build_by_default: install_libraries,
  install: install_libraries)

allocations = declare_dependency(
  link_with: allocations_lib,
  include_directories: '.',
  dependencies: instrument)

# An agent's Hook.java extends this, and the two are compiled together.
hook_base = files('HookBase.java')
