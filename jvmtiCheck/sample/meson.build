# Without optimization, each call has a line of its own.
careless = shared_library('careless', 'careless.c', dependencies: jdk_headers,
  override_options: ['optimization=0'], build_by_default: false, kwargs: agent_kwargs)
