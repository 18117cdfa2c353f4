project('jvmti-agents', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'])

# JVMTI dictates the parameters of every callback, used or not.
add_project_arguments('-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wshadow', '-Wvla', language: 'c')

cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)

subdir('agent_util')
subdir('instrument')

# A project that takes this one as a subproject gets the libraries, and no agents.
meson.override_dependency('agent_util', agent_util)
if meson.is_subproject()
  subdir_done()
endif

sample = {
  'output': 'sample.jar',
  'command': [find_program('scripts/make-jar'), jdk_home, '@OUTPUT@', '@INPUT@'],
  'build_by_default': true,
}
# Hidden visibility leaves only the JNIEXPORT entry points for the JVM to see.
agent = {'gnu_symbol_visibility': 'hidden', 'install': true}

foreach directory : [
  'template',
  'versionCheck',
  'gctest',
  'heapViewer',
  'waiters',
  'compiledMethodLoad',
  'minst',
  'mtrace',
  'heapTracker',
  'hprof',
  'elephantTracks',
]
  subdir(directory)
endforeach

subdir('scripts')
if not is_disabler(cmocka)
  subdir('tests/classfile')
  subdir('tests/unit')
  subdir('tests/agents')
  subdir('tests/soak')
endif
if get_option('bench')
  subdir('bench')
endif
