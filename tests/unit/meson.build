foreach name : [
  'classic',
  'filter',
  'idle',
  'log',
  'options',
  'os',
  'rows',
  'stack_table',
  'stacks',
  'stream',
  'table',
  'text',
]
  test(name, executable('test_' + name, 'test_' + name + '.c',
    include_directories: '../../agent_util', dependencies: [agent_util, cmocka]))
endforeach

test('splice', executable('test_splice', 'test_splice.c', '../../cpuSampler/async/splice.c',
  include_directories: '../../cpuSampler/async', dependencies: [agent_util, cmocka]))
test('pauses', executable('test_pauses', 'test_pauses.c', '../../gctest/pauses.c',
  include_directories: '../../gctest', dependencies: [agent_util, cmocka]))
test('code', executable('test_code', 'test_code.c', code_writers,
  include_directories: '../../compiledMethodLoad', dependencies: [agent_util, cmocka]))
test('shadow', executable('test_shadow', 'test_shadow.c', dependencies: [shadow_heap, cmocka]))
