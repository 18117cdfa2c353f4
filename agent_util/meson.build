# Meson's own dependency('jni') needs the Java language, and accepts a JDK without headers.
jdk_home = run_command('find-jdk', get_option('jdk'), check: true).stdout().strip()
jdk_headers = declare_dependency(compile_args: [
  '-isystem', jdk_home / 'include',
  '-isystem', jdk_home / 'include/linux',
])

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
  gnu_symbol_visibility: 'hidden')

agent_util = declare_dependency(
  link_with: agent_util_lib,
  include_directories: '.',
  dependencies: [jdk_headers, dependency('threads'), dependency('dl')])

# For agent_stream.h. zlib goes in statically, so that an agent still needs only libc; Debian's
# libz.a links into a shared library only if its symbols are hidden.
agent_streams = declare_dependency(
  link_with: static_library('agent_streams', 'stream.c',
    dependencies: jdk_headers,
    gnu_symbol_visibility: 'hidden'),
  link_args: '-Wl,--exclude-libs,ALL',
  dependencies: [agent_util, cc.find_library('z', static: true, has_headers: 'zlib.h')])
