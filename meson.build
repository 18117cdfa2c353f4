project('jvmti-agents', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'])

add_project_arguments('-D_GNU_SOURCE', language: 'c')
# JVMTI dictates the parameters of every callback, used or not.
add_project_arguments(meson.get_compiler('c').get_supported_arguments(
  '-Wno-unused-parameter', '-Wshadow', '-Wvla'), language: 'c')
# A function's last call stays a call, so that jvmtiCheck and a crash log can tell its line.
add_project_arguments(meson.get_compiler('c').get_supported_arguments(
  '-fno-optimize-sibling-calls'), language: 'c')

install_libraries = not meson.is_subproject()
make_jar = find_program('scripts/make-jar')
subdir('agent_util')

# A project that takes this one as a subproject gets the libraries, jvmtiCheck and jvmti-attach.
if meson.is_subproject()
  subdir('jvmtiCheck')
  subdir('attach')
  subdir_done()
endif

cmocka = dependency('cmocka', disabler: true,
  required: get_option('tests').disable_auto_if(host_machine.system() != 'linux'))

# An agent's meson.build uses these two, the libraries, embed_hook and hook_base, and no other
# variable. template/project/meson.build.in defines the same names for a copy of the agent.
sample = {
  'output': 'sample.jar',
  'command': [make_jar, jdk_home, '@OUTPUT@', '@INPUT@'],
  'build_by_default': get_option('samples'),
}
agent = agent_kwargs + {'install': true}

foreach line : import('fs').read('agents.txt').split('\n')
  if line != '' and not line.startswith('#')
    subdir(line.split()[0])
  endif
endforeach

subdir('course')
subdir('attach')
if not is_disabler(cmocka)
  subdir('tests/classfile')
  subdir('tests/unit')
  subdir('tests/jvmtiCheck')
  subdir('tests/native')
  subdir('tests/soak')
endif
if get_option('bench')
  subdir('bench')
endif
