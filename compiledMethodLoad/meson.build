code_writers = files('listing.c', host_machine.system() == 'linux' ? 'perf.c' : 'elsewhere/perf.c')
shared_library('compiledMethodLoad', 'compiledMethodLoad.c', code_writers,
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
