shared_library('hello', 'hello.c', dependencies: jdk_headers, kwargs: agent + {'install': false})
custom_target(input: 'Sample.java', kwargs: sample)
