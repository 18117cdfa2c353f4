foreach name : ['classic', 'holder', 'code_size', 'parts']
  shared_library(name, name + '.c', dependencies: agent_util, gnu_symbol_visibility: 'hidden')
endforeach
foreach name : ['everyStore', 'lastWords', 'slowExit']
  shared_library(name, name + '.c', dependencies: jdk_headers)
endforeach
shared_library('starve', 'starve.c', dependencies: dependency('dl'))
