shared_library('cpuSampler', 'cpuSampler.c', 'report.c', 'samples.c', 'threads.c',
  host_machine.system() == 'linux' ? 'async.c' : 'elsewhere/async.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
