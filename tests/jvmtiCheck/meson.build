# Without optimization, each call has a line of its own.
shared_library('mistakes', 'mistakes.c', dependencies: [jdk_headers, dependency('threads')],
  c_args: '-g', override_options: ['optimization=0'])
