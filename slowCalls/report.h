/* Writes the findings in each format. */
#ifndef REPORT_H
#define REPORT_H

#include "calls.h"

/* Changes the order of the findings' shares. */
void write_report(struct agent_text *out, JNIEnv *jni, const struct agent_point *points,
                  struct findings *findings, enum agent_cause cause);

/* tree.c: in text, the methods in which the time went, each below its caller. */
void write_tree(struct agent_text *out, const struct findings *findings, int64_t total);

#endif
