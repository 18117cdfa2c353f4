shadow_heap = declare_dependency(sources: files('trace/shadow.c'), include_directories: 'trace',
  dependencies: agent_util)

system_files = files('system/posix.c', 'system/windows.c')

shared_library('ElephantTracks',
  'elephantTracks.c', 'options.c', system_files,
  'record/births.c', 'record/frames.c', 'record/hooks.c', 'record/initial.c',
  'record/lock.c', 'record/objects.c', 'record/offsets.c', 'record/points.c', 'record/recorder.c',
  'record/stores.c', 'record/turn.c', 'record/types.c',
  'rewrite/classes.c', 'rewrite/emit.c', 'rewrite/invokes.c', 'rewrite/natives.c', 'rewrite/probes.c',
  'rewrite/uses.c', 'trace/names.c', 'trace/trace.c', 'trace/writer.c',
  custom_target(input: 'Hook.java', output: 'elephantTracks_hook.c', command: embed_hook),
  dependencies: [shadow_heap, instrument], kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)

executable('etrace',
  'companion/errors.c', 'companion/living.c', 'companion/main.c', 'companion/page.c',
  'companion/program.c', 'companion/reader.c', 'companion/summary.c',
  'companion/check/allocations.c', 'companion/check/calls.c', 'companion/check/deaths.c',
  'companion/check/check.c', 'companion/check/replay.c', 'companion/check/slots.c', system_files,
  dependencies: agent_util, install: true)
