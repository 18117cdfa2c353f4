foreach name : [
  'classic',
  'filter',
  'log',
  'options',
  'stack_table',
  'stacks',
  'table',
  'text',
]
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [agent_util, cmocka]))
endforeach
test('stream', executable('test_stream', 'test_stream.c', dependencies: [agent_util, cmocka]))

test('pauses', executable('test_pauses', 'test_pauses.c', '../../gctest/pauses.c',
  include_directories: '../../gctest', dependencies: [agent_util, cmocka]))
test('code', executable('test_code', 'test_code.c', code_writers,
  include_directories: '../../compiledMethodLoad', dependencies: [agent_util, cmocka]))
test('shadow', executable('test_shadow', 'test_shadow.c', dependencies: [shadow_heap, cmocka]))
