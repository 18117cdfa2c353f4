shared_library('hotSwap',
  'hotSwap.c', 'code.c', 'files.c', 'gather.c', 'hazards.c', 'loaded.c', 'outline.c', 'patches.c',
  'report.c', 'review.c', 'system/posix.c', 'system/windows.c',
  dependencies: [agent_util, classfile], kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
