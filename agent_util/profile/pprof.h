/* What profile.c asks of pprof.c. */
#ifndef PROFILE_PPROF_H
#define PROFILE_PPROF_H

#include "agent_stacks.h"

/* A sample is its frames from the innermost, and then its end. A frame may be a plain name. */
void agent_pprof_frame(struct agent_profile *profile, const struct agent_frame *frame);
void agent_pprof_name(struct agent_profile *profile, const char *name);
void agent_pprof_end(struct agent_profile *profile, const char *tag, const int64_t *values,
                     size_t count);

void agent_pprof_write(struct agent_text *out, struct agent_profile *profile);
void agent_pprof_finish(struct agent_profile *profile);

#endif
