# Meson's own dependency('jni') needs the Java language, and accepts a JDK without headers.
find_jdk = find_program('find-jdk')
jdk_home = run_command(find_jdk, get_option('jdk'), check: true).stdout().strip()
cc = meson.get_compiler('c')
is_linux = host_machine.system() == 'linux'
is_windows = host_machine.system() == 'windows'
is_like_gcc = cc.get_argument_syntax() == 'gcc'

# Only jni_md.h differs between systems. With our own, a JDK for one system builds for any.
jdk_includes = is_linux ? ['include', 'include/linux'] : ['include']
system_include = is_like_gcc ? '-isystem' : '-I'
jdk_flags = []
foreach directory : jdk_includes
  jdk_flags += system_include + jdk_home / directory
endforeach
jdk_headers = declare_dependency(compile_args: jdk_flags,
  include_directories: is_linux ? [] : ['include/md'])

if is_windows
  # -static takes in the compiler's own support code, which is no part of Windows.
  system_flags = is_like_gcc ? ['-static', '-lws2_32'] : ['ws2_32.lib']
  system_libraries = declare_dependency(link_args: system_flags)
else
  system_flags = ['-pthread', '-ldl']
  system_libraries = [dependency('threads'), dependency('dl')]
endif

# How to build an agent. Hidden visibility leaves only the JNIEXPORT entry points for the JVM to
# see, and on Windows -agentlib:NAME looks for NAME.dll.
agent_kwargs = {'gnu_symbol_visibility': 'hidden', 'name_prefix': is_windows ? '' : 'lib'}

cc.has_header('uthash.h', required: true)

# zlib goes in statically, so that an agent still needs only libc; Debian's libz.a links into a shared
# library only if its symbols are hidden. On macOS zlib is a part of the system. A cross file may say
# where libz.a is.
zlib_dirs = meson.get_external_property('zlib_dirs', [])
zlib = cc.find_library('z', static: host_machine.system() != 'darwin' or zlib_dirs.length() > 0,
  dirs: zlib_dirs, has_headers: 'zlib.h')
hide_zlib = is_linux ? ['-Wl,--exclude-libs,libz.a'] : []

flame_page = custom_target(output: 'flame_page.c',
  command: [find_program('python3'), files('profile/flame/join.py'), '@OUTPUT@'],
  depend_files: files('profile/flame/page.html', 'profile/flame/page.css',
    'profile/flame/actions.js', 'profile/flame/compare.js', 'profile/flame/controls.js',
    'profile/flame/fold.js', 'profile/flame/graph.js', 'profile/flame/labels.js',
    'profile/flame/page.js', 'profile/flame/read.js', 'profile/flame/search.js',
    'profile/flame/table.js', 'profile/flame/tree.js', 'profile/flame/words.js'))

agent_util_lib = static_library('agent_util',
  'base/table.c',
  'classic/classic.c',
  'jvm/calls.c',
  'jvm/checks.c',
  'jvm/collection.c',
  'jvm/critical.c',
  'jvm/environment.c',
  'jvm/fields.c',
  'jvm/filters.c',
  'jvm/flags.c',
  'jvm/frames.c',
  'jvm/heap.c',
  'jvm/jdk.c',
  'jvm/monitors.c',
  'jvm/names.c',
  'jvm/worker.c',
  'lifecycle/exhaustion.c',
  'lifecycle/lifecycle.c',
  'lifecycle/run.c',
  'options/filter.c',
  'options/options.c',
  'options/words.c',
  'os/posix.c', # each file in os/ is empty but on its own system
  'os/posix_files.c',
  'os/windows.c',
  'os/windows_files.c',
  'os/windows_libc.c',
  'os/windows_text.c',
  'output/earlier.c',
  'output/errors.c',
  'output/file.c',
  'output/gzip.c',
  'output/json.c',
  'output/layout.c',
  'output/log.c',
  'output/memory.c',
  'output/output.c',
  'output/rows.c',
  'output/series.c',
  'output/spool.c',
  'output/stream.c',
  'output/terminal.c',
  'output/text.c',
  'output/types.c',
  'output/wrap.c',
  'points/names.c',
  'points/points.c',
  'points/report.c',
  'points/thread.c',
  'profile/idle.c',
  'profile/origin.c',
  'profile/page.c', flame_page,
  'profile/pprof.c',
  'profile/profile.c',
  'profile/report.c',
  'profile/stack_table.c',
  'values/classes.c',
  'values/collections.c',
  'values/conditions.c',
  'values/decimal.c',
  'values/fields.c',
  'values/filler.c',
  'values/frames.c',
  'values/hiding.c',
  'values/layouts.c',
  'values/locals.c',
  'values/options.c',
  'values/paths.c',
  'values/problems.c',
  'values/scalars.c',
  'values/write.c',
  include_directories: ['include', '.'],
  dependencies: jdk_headers,
  gnu_symbol_visibility: 'hidden',
  install: install_libraries)

agent_util = declare_dependency(
  link_with: agent_util_lib,
  include_directories: 'include',
  link_args: hide_zlib,
  dependencies: [jdk_headers, system_libraries, zlib])

subdir('instrument')
subdir('allocations')
subdir('install')
