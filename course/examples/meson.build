shared_library('parts', 'parts.c', dependencies: agent_util, kwargs: agent_kwargs)

foreach name : [
  'calls', 'classInfo', 'classLoading', 'earlyReturn', 'extensionEvents', 'framePops', 'jniTable',
  'modules', 'nativeBinding', 'popFrame', 'properties', 'rawMonitors', 'setLocals', 'steps',
  'suspend', 'threadGroups', 'timers', 'virtualThreads',
]
  shared_library(name, name + '.c', dependencies: jdk_headers, kwargs: agent_kwargs)
endforeach
custom_target(input: 'Subjects.java', kwargs: sample)
