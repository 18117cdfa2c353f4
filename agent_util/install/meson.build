# What `meson install` adds to the libraries: headers, tools and the files for pkg-config.
if install_libraries
  install_subdir('../include', install_dir: get_option('includedir') / 'agent_util',
    strip_directory: true, exclude_files: 'agent_stream.h')
  import('pkgconfig').generate(agent_util_lib,
    description: 'Options, output, attach and safe shutdown for JVMTI agents',
    subdirs: is_linux ? 'agent_util' : ['agent_util', 'agent_util/md'],
    libraries: system_flags + (is_linux ? ['-l:libz.a'] : ['-lz']) + hide_zlib,
    extra_cflags: jdk_flags)

  install_headers('../instrument/classfile/classfile.h', subdir: 'agent_util')
  import('pkgconfig').generate(classfile_lib,
    description: 'Inserts probes into Java class files',
    subdirs: 'agent_util')

  tools = get_option('datadir') / 'jvmti-agents'
  install_data('../instrument/embed-hook', install_dir: tools, install_mode: 'rwxr-xr-x')
  install_data(stubs, install_dir: tools / 'stubs')
  install_headers('../instrument/instrument.h', subdir: 'agent_util')
  import('pkgconfig').generate(name: 'agent_instrument',
    description: 'Hook classes and retransformation, for JVMTI agents that rewrite bytecode',
    subdirs: 'agent_util',
    libraries: ['-L${libdir}', '-lagent_instrument'],
    requires: ['agent_classfile', 'agent_util'],
    variables: ['embed_hook=' + '${prefix}' / tools / 'embed-hook', 'jdk_home=' + jdk_home])
endif
