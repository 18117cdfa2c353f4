python = find_program('python3')

# A project that takes this one as a subproject has none of the agents, and gives a library's path.
catalog = custom_target(output: 'catalog_table.c',
  input: meson.is_subproject() ? 'catalog.py' : ['catalog.py', '../README.md'],
  command: [python, '@INPUT@', '@OUTPUT@'])

jvmti_attach = executable('jvmti-attach',
  'catalog.c', catalog, 'common.c', 'courier.c', 'destination.c', 'identity.c', 'jvm.c',
  'library.c', 'main.c', 'running.c', 'tool.c', 'typed_options.c', 'visit.c', 'waiting.c',
  'system/linux.c', 'system/macos.c', 'system/posix.c', 'system/posix_files.c',
  'system/windows.c', 'system/windows_files.c',
  'triage/deadlocks.c', 'triage/findings.c', 'triage/page.c', 'triage/places.c',
  'triage/sampled_parks.c', 'triage/samples.c', 'triage/summary.c', 'triage/triage.c',
  'triage/waits.c', 'triage/watch.c', 'triage/work.c',
  c_args: '-DLIBDIR="@0@"'.format(get_option('prefix') / get_option('libdir')),
  include_directories: '../agent_util', # the command is the other end of the library's own files
  dependencies: agent_util,
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject())

if not meson.is_subproject() and not is_windows
  install_data('completion.bash', rename: 'jvmti-attach',
    install_dir: get_option('datadir') / 'bash-completion/completions')
  # manual.py adds each agent's options, once the agents are built. A cross build cannot ask them.
  install_man('jvmti-attach.1')
  if meson.can_run_host_binaries()
    meson.add_install_script(python, files('manual.py'), jvmti_attach,
      get_option('mandir') / 'man1/jvmti-attach.1')
  endif
endif
