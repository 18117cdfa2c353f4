classfile_sources = files(
  'bytecode.c',
  'classfile.c',
  'code.c',
  'emit.c',
  'flow.c',
  'handlers.c',
  'operands.c',
  'places.c',
  'pool.c',
  'probes.c',
  'rename.c',
  'stackmap.c',
  'tables.c',
  'traits.c',
)

classfile = declare_dependency(
  include_directories: '.',
  link_with: static_library('classfile', classfile_sources,
    pic: true, gnu_symbol_visibility: 'hidden'))
