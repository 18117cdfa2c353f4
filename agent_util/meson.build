# Meson's own dependency('jni') needs the Java language, and accepts a JDK without headers.
jdk_home = run_command('find-jdk', get_option('jdk'), check: true).stdout().strip()
jdk_flags = ['-isystem' + jdk_home / 'include', '-isystem' + jdk_home / 'include/linux']
jdk_headers = declare_dependency(compile_args: jdk_flags)

cc = meson.get_compiler('c')
cc.has_header('uthash.h', required: true)

# No compiler reports the file behind an .incbin. Reading the page makes Meson watch it, and a
# flag that changes with it makes Ninja compile again.
fs = import('fs')
fs.read('flame.html')
page_version = fs.hash('flame.html', 'md5')

agent_util_lib = static_library('agent_util',
  'classic.c', 'critical.c', 'file.c', 'filter.c', 'jdk.c', 'json.c', 'jvm.c', 'lifecycle.c',
  'log.c', 'names.c', 'options.c', 'output.c', 'run.c', 'table.c', 'terminal.c', 'text.c',
  'timer.c', 'words.c', 'frames.c', 'profile.c',
  c_args: '-DPAGE_VERSION=' + page_version,
  dependencies: jdk_headers,
  gnu_symbol_visibility: 'hidden',
  install: not meson.is_subproject())

agent_util = declare_dependency(
  link_with: agent_util_lib,
  include_directories: '.',
  dependencies: [jdk_headers, dependency('threads'), dependency('dl')])

if not meson.is_subproject()
  install_headers('agent.h', 'agent_filter.h', 'agent_jdk.h', 'agent_log.h', 'agent_names.h',
    'agent_options.h', 'agent_stacks.h', 'agent_table.h', 'agent_text.h', 'agent_util.h',
    subdir: 'agent_util')
  import('pkgconfig').generate(agent_util_lib,
    description: 'Options, output, attach and safe shutdown for JVMTI agents',
    subdirs: 'agent_util',
    libraries: ['-pthread', '-ldl'],
    extra_cflags: jdk_flags)
endif

# For agent_stream.h. zlib goes in statically, so that an agent still needs only libc; Debian's
# libz.a links into a shared library only if its symbols are hidden.
zlib = cc.find_library('z', static: true, has_headers: 'zlib.h', disabler: true,
  required: meson.is_subproject() ? false : get_option('zlib'))
agent_streams = declare_dependency(
  link_with: static_library('agent_streams', 'stream.c',
    dependencies: jdk_headers,
    gnu_symbol_visibility: 'hidden'),
  link_args: '-Wl,--exclude-libs,ALL',
  dependencies: [agent_util, zlib])
