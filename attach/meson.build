if is_linux
  configure_file(input: 'jvmti-attach', output: 'jvmti-attach',
    configuration: {'LIBDIR': get_option('prefix') / get_option('libdir')},
    install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
endif
