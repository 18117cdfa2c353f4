shared_library('whyAlive', 'whyAlive.c', 'chains.c', 'fields.c', 'graph.c', 'hidden.c', 'links.c', 'report.c',
  'survivors.c', 'suspects.c', 'types.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
