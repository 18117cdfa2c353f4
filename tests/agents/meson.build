shared_library('code_size', 'code_size.c', dependencies: [agent_util, cmocka.partial_dependency()], kwargs: agent)
