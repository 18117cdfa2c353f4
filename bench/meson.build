custom_target(output: 'programs.jar', command: sample['command'], build_by_default: true, input: [
  'programs/EmptyHook.java',
  'programs/BesideIdlers.java',
  'programs/BuffersInBigHeap.java',
  'programs/CallCost.java',
  'programs/Churn.java',
  'programs/Contention.java',
  'programs/Hello.java',
  'programs/HotMethod.java',
  'programs/IdleThreads.java',
  'programs/LeakInBigHeap.java',
  'programs/Leaks.java',
  'programs/Locking.java',
  'programs/ManyClasses.java',
  'programs/Parked.java',
  'programs/Ring.java',
  'programs/Rounds.java',
  'programs/ShortThreads.java',
  'programs/Streams.java',
  'programs/Throwing.java',
  'programs/TimedHeap.java',
  'programs/Together.java',
  'programs/WarmJavac.java',
  'workloads/BigHeap.java',
  '../tests/java/faults/AsyncVirtual.java',
  '../tests/java/faults/ManyMethods.java',
  '../tests/java/faults/Megamorphic.java',
  '../tests/java/programs/Branches.java',
  '../tests/java/programs/Busy.java',
  '../tests/java/programs/Copies.java',
  '../tests/java/programs/Splits.java',
])

shared_library('bareStacks', 'bareStacks.c', dependencies: jdk_headers)
shared_library('bareRetransform', 'bareRetransform.c', dependencies: jdk_headers)
shared_library('emptyWalk', 'emptyWalk.c', dependencies: jdk_headers)
shared_library('emptyCallback', 'emptyCallback.c', dependencies: jdk_headers)
shared_library('bareFollow', 'bareFollow.c', dependencies: jdk_headers)
shared_library('bareProbes', 'bareProbes/bareProbes.c', '../hprof/cpu/clock.c',
  custom_target(input: 'bareProbes/Hook.java', output: 'bareProbes_hook.c', command: embed_hook),
  dependencies: instrument, gnu_symbol_visibility: 'hidden')

# heapTracker itself, with hooks that do less.
foreach name, hook : {'bareEmpty': 'empty', 'bareContext': 'context'}
  shared_library(name, '../heapTracker/heapTracker.c', '../heapTracker/count.c',
    '../heapTracker/missed.c', '../heapTracker/report.c', '../heapTracker/weights.c',
    custom_target(input: ['bareHooks' / hook / 'Hook.java', hook_base], output: name + '_hook.c',
      command: embed_hook),
    dependencies: allocations, gnu_symbol_visibility: 'hidden')
endforeach
