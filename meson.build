project('jvmti-agents', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'])

# JVMTI dictates the parameters of every callback, used or not.
add_project_arguments('-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wshadow', '-Wvla', language: 'c')

cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)

subdir('instrument/classfile')
