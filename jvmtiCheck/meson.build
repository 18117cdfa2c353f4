wrappers = custom_target(output: 'wrappers.c',
  command: [find_program('python3'), files('facts/generate.py'), jdk_home / 'include/jni.h', '@OUTPUT@'],
  depend_files: files('facts/facts.txt', 'facts/table.py', 'facts/tracing.py', 'checks/checks.h',
    'relay/relay.h'))

jvmti_check = shared_library('jvmtiCheck',
  'jvmtiCheck.c', 'state.c', 'status.c', 'facts/facts.c', wrappers,
  'checks/blocks.c', 'checks/enabled.c', 'checks/errors.c', 'checks/fields.c', 'checks/leaks.c',
  'checks/monitors.c', 'checks/references.c', 'checks/restricted.c',
  'relay/calls.c', 'relay/environments.c', 'relay/extensions.c', 'relay/visits.c', 'relay/walks.c',
  'report/findings.c', 'report/libraries.c', 'report/places.c', 'report/trace.c', 'report/values.c',
  'system/linux.c', 'system/macos.c', 'system/posix.c', 'system/windows.c',
  dependencies: agent_util, build_by_default: install_libraries,
  kwargs: agent_kwargs + {'install': install_libraries})

# A project that takes this one as a subproject gets jvmtiCheck for its test, and no sample.
if not meson.is_subproject()
  subdir('sample')
  custom_target(input: 'Sample.java', depends: careless, kwargs: sample)
endif
