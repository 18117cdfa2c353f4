subdir('classfile')

instrument = declare_dependency(
  link_with: static_library('instrument', 'hook.c', 'instrument.c', 'intrinsics.c', 'natives.c',
    dependencies: [agent_util, classfile],
    gnu_symbol_visibility: 'hidden'),
  include_directories: '.',
  dependencies: [agent_util, classfile])

# An agent lists custom_target(input: 'Hook.java', output: 'NAME_hook.c', command: embed_hook)
# among its sources.
embed_hook = [find_program('embed-hook'), jdk_home, '@OUTPUT@', '@INPUT@', files(
  'stubs/DontInline.java',
  'stubs/ForceInline.java',
  'stubs/Hidden.java',
  'stubs/Thread.java',
  'stubs/Unsafe.java',
)]

subdir('allocations')
