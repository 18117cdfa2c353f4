classfile = declare_dependency(include_directories: '.')
