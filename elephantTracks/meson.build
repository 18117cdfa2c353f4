shadow_heap = declare_dependency(sources: files('shadow.c'), include_directories: '.')

shared_library('ElephantTracks',
  'classes.c', 'elephantTracks.c', 'expected.c', 'frames.c', 'names.c', 'natives.c', 'objects.c', 'offsets.c',
  'options.c', 'points.c', 'probes.c', 'recorder.c', 'stores.c', 'trace.c', 'types.c',
  custom_target(input: 'Hook.java', output: 'elephantTracks_hook.c', command: embed_hook),
  dependencies: [shadow_heap, instrument, agent_streams], kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)

executable('etrace',
  'companion/check.c', 'companion/errors.c', 'companion/living.c', 'companion/main.c',
  'companion/page.c', 'companion/program.c', 'companion/reader.c', 'companion/summary.c',
  dependencies: agent_streams)
