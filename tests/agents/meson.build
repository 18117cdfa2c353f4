foreach name : ['classic', 'code_size']
  shared_library(name, name + '.c', dependencies: agent_util, gnu_symbol_visibility: 'hidden')
endforeach
shared_library('everyStore', 'everyStore.c', dependencies: jdk_headers)
shared_library('starve', 'starve.c', dependencies: dependency('dl'))
