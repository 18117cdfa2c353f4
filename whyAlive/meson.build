shared_library('whyAlive', 'whyAlive.c', 'chains.c', 'estimates.c', 'fields.c', 'graph.c', 'hidden.c',
  'holders.c', 'lanes.c', 'links.c', 'locals.c', 'names.c', 'pending.c', 'question.c', 'report.c',
  'retained.c', 'rows.c', 'search.c', 'shares.c',
  'survey.c', 'survivors.c', 'suspects.c', 'tree.c', 'types.c',
  'walk.c',
  dependencies: agent_util, kwargs: agent)
custom_target(input: 'Sample.java', kwargs: sample)
