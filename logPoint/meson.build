shared_library('logPoint',
  'logPoint.c', 'breakpoints.c', 'code.c', 'flow.c', 'intrinsics.c', 'kotlin.c', 'locals.c',
  'methods.c', 'overloads.c', 'places.c',
  dependencies: [agent_util, classfile], kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
