foreach name : ['classic', 'holder', 'code_size']
  shared_library(name, name + '.c', dependencies: agent_util, gnu_symbol_visibility: 'hidden')
endforeach
shared_library('parts', 'parts.c', '../../fieldWatch/fields.c', '../../whyAlive/fields.c',
  dependencies: instrument, gnu_symbol_visibility: 'hidden')
foreach name : ['everyStore', 'hoarder', 'lastWords', 'slowExit']
  shared_library(name, name + '.c', dependencies: jdk_headers)
endforeach
# Its malloc must leave no frame of its own, or LeakSanitizer could not tell whose block it is.
shared_library('starve', 'starve.c', dependencies: dependency('dl'),
  c_args: '-foptimize-sibling-calls')
