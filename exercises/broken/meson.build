# For the linters. scripts/exercise builds these by itself.
foreach name : ['pages', 'throwers', 'pauses', 'messages', 'plugins']
  shared_library(name, name + '.c', dependencies: jdk_headers, build_by_default: false)
endforeach
