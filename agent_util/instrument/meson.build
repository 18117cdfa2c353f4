subdir('classfile')

instrument_lib = static_library('agent_instrument',
  'hook.c', 'instrument.c', 'intrinsics.c', 'link.c', 'loaded.c', 'natives.c', 'originals.c',
  'overloads.c', 'retransform.c',
  'watch/calls.c', 'watch/choose.c', 'watch/prober.c', 'watch/registry.c', 'watch/watch.c',
  include_directories: '..',
  dependencies: [agent_util, classfile],
  gnu_symbol_visibility: 'hidden',
  build_by_default: install_libraries,
  install: install_libraries)

instrument = declare_dependency(
  link_with: instrument_lib,
  include_directories: '.',
  dependencies: [agent_util, classfile])

stubs = files(
  'stubs/DontInline.java',
  'stubs/ForceInline.java',
  'stubs/Hidden.java',
  'stubs/Thread.java',
  'stubs/Unsafe.java',
)

# An agent lists custom_target(input: 'Hook.java', output: 'NAME_hook.c', command: embed_hook)
# among its sources.
embed_hook_program = find_program('embed-hook')
embed_hook = [embed_hook_program, jdk_home, '@OUTPUT@', '@INPUT@', stubs]
