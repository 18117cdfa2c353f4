shared_library('logPoint',
  'logPoint.c', 'breakpoints.c', 'flow.c', 'intrinsics.c', 'kotlin.c', 'methods.c',
  'places.c',
  dependencies: instrument, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
