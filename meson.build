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

sample = {
  'output': 'sample.jar',
  'command': [find_program('scripts/make-jar'), jdk_home, '@OUTPUT@', '@INPUT@'],
  'build_by_default': true,
}
# Hidden visibility leaves only the JNIEXPORT entry points for the JVM to see.
agent = {'gnu_symbol_visibility': 'hidden'}

foreach lesson : [
  'heapTracker',
  'elephantTracks',
  'versionCheck',
  'gctest',
  'heapViewer',
  'minst',
  'waiters',
  'compiledMethodLoad',
  'mtrace',
]
  subdir(lesson)
endforeach

subdir('tests/classfile')
subdir('tests/unit')
subdir('tests/agents')
if get_option('bench')
  subdir('bench')
endif
