async_sources = ['elsewhere/async.c']
if host_machine.system() == 'linux' and host_machine.cpu_family() in ['x86_64', 'aarch64']
  async_sources = ['async/async.c', 'async/code.c', 'async/signal_handler.c', 'async/splice.c',
    'async/thread_ids.c', 'async/walk.c']
endif

shared_library('cpuSampler', 'cpuSampler.c', 'callers.c', 'plain.c', 'report.c', 'samples.c',
  'threads.c', async_sources, dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
