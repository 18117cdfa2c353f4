classfile_sources = files(
  'bytecode.c',
  'callees.c',
  'code.c',
  'emit.c',
  'flow.c',
  'handlers.c',
  'locals.c',
  'operands.c',
  'parameters.c',
  'places.c',
  'pool.c',
  'probes.c',
  'rename.c',
  'rewrite.c',
  'stackmap.c',
  'tables.c',
  'traits.c',
)

classfile_lib = static_library('agent_classfile', classfile_sources,
  pic: true, gnu_symbol_visibility: 'hidden',
  build_by_default: install_libraries, install: install_libraries)
classfile = declare_dependency(include_directories: '.', link_with: classfile_lib)
