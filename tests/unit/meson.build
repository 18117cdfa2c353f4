foreach name : [
  'classic',
  'filter',
  'options',
  'stacks',
  'table',
  'text',
]
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [agent_util, cmocka]))
endforeach
test('stream', executable('test_stream', 'test_stream.c', dependencies: [agent_streams, cmocka]))
