subdir('classfile')

instrument_lib = static_library('agent_instrument',
  'hook.c', 'instrument.c', 'intrinsics.c', 'link.c', 'natives.c', 'originals.c', 'retransform.c',
  dependencies: [agent_util, classfile],
  gnu_symbol_visibility: 'hidden',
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
embed_hook = [find_program('embed-hook'), jdk_home, '@OUTPUT@', '@INPUT@', stubs]

if install_libraries
  tools = get_option('datadir') / 'jvmti-agents'
  install_data('embed-hook', install_dir: tools, install_mode: 'rwxr-xr-x')
  install_data(stubs, install_dir: tools / 'stubs')
  install_headers('instrument.h', subdir: 'agent_util')
  import('pkgconfig').generate(name: 'agent_instrument',
    description: 'Hook classes and retransformation, for JVMTI agents that rewrite bytecode',
    subdirs: 'agent_util',
    libraries: ['-L${libdir}', '-lagent_instrument'],
    requires: ['agent_classfile', 'agent_util'],
    variables: ['embed_hook=' + '${prefix}' / tools / 'embed-hook', 'jdk_home=' + jdk_home])
endif
