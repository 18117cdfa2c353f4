subdir('examples')

# For the linters alone. scripts/exercise builds the course, so that a student's mistake in a lesson
# holds up no agent.
sources = ['runner/programs/witness.c', 'runner/referee/blocks.c', 'runner/referee/referee.c',
  'runner/stand-ins/gzip.c', 'runner/stand-ins/table.c']
foreach name : ['pages', 'throwers', 'pauses', 'messages', 'plugins']
  sources += 'broken' / name + '.c'
endforeach
foreach chapter : [
  '01-hello', '02-template', '03-versionCheck', '04-heapViewer', '05-gctest',
  '06-whyAlive', '07-waiters', '08-threadViewer', '09-cpuSampler', '10-exceptionTracker',
  '11-fieldWatch', '12-logPoint', '13-minst', '14-mtrace', '15-hotSwap',
  '16-parkers', '17-heapTracker', '18-compiledMethodLoad', '19-jvmtiCheck', '20-callWatch',
  '21-slowCalls', '22-offHeap',
]
  sources += chapter / 'lesson.c'
endforeach
static_library('course', sources, dependencies: [agent_util, classfile], build_by_default: false)
