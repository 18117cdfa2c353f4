/* What the files of this part share with each other, and not with agents. */
#ifndef AGENT_POINTS_INTERNAL_H
#define AGENT_POINTS_INTERNAL_H

#include "agent_points.h"
#include "jvm/internal.h"
#include "options/internal.h"

/* report.c: gives agent_report_error each point that is not found so far. */
void agent_points_explain(const struct agent_point *points, JNIEnv *jni);

#endif
