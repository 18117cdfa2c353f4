# How another project gets the four libraries: as a Meson subproject, or installed, by pkg-config.
# Both ways give the same names. template/project/meson.build.in reads the variables.

if meson.is_subproject()
  meson.override_dependency('agent_util', declare_dependency(dependencies: agent_util,
    variables: {'find_jdk': find_jdk.full_path(), 'make_jar': make_jar.full_path()}))
  meson.override_dependency('agent_classfile', classfile)
  meson.override_dependency('agent_instrument', declare_dependency(dependencies: instrument,
    variables: {'embed_hook': embed_hook_program.full_path(), 'jdk_home': jdk_home}))
  meson.override_dependency('agent_allocations', allocations)
  subdir_done()
endif

# scripts/release puts the same files in an archive.
install_subdir('../include', install_dir: get_option('includedir') / 'agent_util',
  strip_directory: true)
install_headers('../instrument/instrument.h', '../instrument/classfile/classfile.h',
  '../instrument/watch.h', '../allocations/allocations.h', subdir: 'agent_util')
install_headers('../instrument/classfile/bytecode.h', '../instrument/classfile/bytes.h',
  '../instrument/classfile/pool.h', '../instrument/classfile/rewriter.h', '../instrument/loaded.h',
  subdir: 'agent_util/classfile')

tools = get_option('datadir') / 'jvmti-agents'
install_data('../find-jdk', '../instrument/embed-hook', '../../scripts/make-jar',
  install_dir: tools, install_mode: 'rwxr-xr-x')
install_data(stubs, install_dir: tools / 'stubs')
install_data(hook_base, install_dir: tools)

# With the JDK in a variable, `pkg-config --define-variable=jdk_home=DIR` chooses another JDK.
jdk_variable = 'jdk_home=' + jdk_home
tools_variable = 'tools=' + '${prefix}' / tools
jdk_cflags = []
foreach directory : jdk_includes
  jdk_cflags += system_include + '${jdk_home}' / directory
endforeach

# Without -Wl, Meson would look for a library named ':libz.a', and warn that there is none.
zlib_flag = is_linux ? '-Wl,-l:libz.a' : '-lz'

# Windows looks for a library where it looks for programs.
suffix = is_linux ? '.so' : '.dylib'
checker = is_windows ? '${prefix}/bin/jvmtiCheck.dll' : '${libdir}/libjvmtiCheck' + suffix

pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'agent_util',
  description: 'Options, output, attach and safe shutdown for JVMTI agents',
  subdirs: is_linux ? 'agent_util' : ['agent_util', 'agent_util/md'],
  libraries: ['-L${libdir}', '-lagent_util', system_flags, zlib_flag, hide_zlib],
  extra_cflags: jdk_cflags,
  variables: [jdk_variable, tools_variable, 'find_jdk=${tools}/find-jdk',
    'make_jar=${tools}/make-jar', 'jvmti_check=' + checker])

# The compiler searches a system directory after all of the user's, so a user's own bytes.h or
# pool.h is found before ours.
pkgconfig.generate(classfile_lib,
  description: 'Inserts probes into Java class files',
  subdirs: 'agent_util',
  extra_cflags: system_include + '${includedir}/agent_util/classfile')

pkgconfig.generate(name: 'agent_instrument',
  description: 'Hook classes and retransformation, for JVMTI agents that rewrite bytecode',
  subdirs: 'agent_util',
  libraries: ['-L${libdir}', '-lagent_instrument'],
  requires: ['agent_classfile', 'agent_util'],
  variables: [jdk_variable, tools_variable, 'embed_hook=${tools}/embed-hook'])

pkgconfig.generate(name: 'agent_allocations',
  description: 'Allocation tracking by site, for JVMTI agents',
  subdirs: 'agent_util',
  libraries: ['-L${libdir}', '-lagent_allocations'],
  requires: 'agent_instrument',
  variables: [tools_variable, 'hook_base=${tools}/HookBase.java'])
