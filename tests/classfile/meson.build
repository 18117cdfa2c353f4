if cmocka.found()
  executable('rewrite_classes', 'rewrite_classes.c', 'all_probes.c', dependencies: classfile)
endif

test('classfile_rewrite', executable('test_rewrite', 'test_rewrite.c', 'sample.c',
  dependencies: [classfile, cmocka]))

test('classfile_properties',
  executable('test_properties', 'test_properties.c', 'sample.c', 'all_probes.c', 'fuzz.c',
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
    dependencies: [classfile, cmocka]),
  timeout: 300)
