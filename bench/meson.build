custom_target(output: 'programs.jar', command: sample['command'], build_by_default: true, input: [
  'programs/EmptyHook.java',
  'programs/Churn.java',
  'programs/Contention.java',
  'programs/Hello.java',
  'programs/HotMethod.java',
  'programs/Ring.java',
  'programs/ShortThreads.java',
  'programs/TimedHeap.java',
  'workloads/BigHeap.java',
  '../tests/programs/Branches.java',
])

shared_library('bareStacks', 'bareStacks.c', dependencies: jdk_headers)
shared_library('emptyWalk', 'emptyWalk.c', dependencies: jdk_headers)
shared_library('emptyCallback', 'emptyCallback.c', dependencies: jdk_headers)
