shadow_heap = declare_dependency(sources: files('shadow.c'), include_directories: '.')

shared_library('ElephantTracks',
  'births.c', 'classes.c', 'elephantTracks.c', 'emit.c', 'expected.c', 'frames.c', 'initial.c',
  'invokes.c', 'names.c', 'natives.c', 'objects.c', 'offsets.c', 'options.c', 'points.c',
  'probes.c', 'recorder.c', 'stores.c', 'trace.c', 'types.c',
  custom_target(input: 'Hook.java', output: 'elephantTracks_hook.c', command: embed_hook),
  dependencies: [shadow_heap, instrument, agent_streams], kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)

executable('etrace',
  'companion/errors.c', 'companion/living.c', 'companion/main.c', 'companion/page.c',
  'companion/program.c', 'companion/reader.c', 'companion/summary.c',
  'companion/check/allocations.c', 'companion/check/calls.c', 'companion/check/deaths.c',
  'companion/check/replay.c', 'companion/check/slots.c',
  dependencies: agent_streams, install: true)
