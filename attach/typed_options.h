/* The little that this command must know of an agent's options. The agent itself checks them. */
#ifndef TYPED_OPTIONS_H
#define TYPED_OPTIONS_H

#include "jvm.h"

/* The last value that the options give to a name, as the agent will read it, or NULL. The caller
 * frees it. */
char *typed_value(const char *options, const char *name);
/* The value of duration=, or 0. */
int64_t typed_duration(const char *options);
/* Adds the options as the JVM is to get them: on one line, and with its own paths in place of
 * those under /proc/PID/root. */
void append_for_jvm(struct agent_text *out, const struct jvm *jvm, const char *options);

#endif
