/* What the files of this part share with each other and with the life cycle, and not with agents.
 */
#ifndef AGENT_JVM_INTERNAL_H
#define AGENT_JVM_INTERNAL_H

#include "agent_filter.h"
#include "agent_jdk.h"
#include "agent_jvm.h"
#include "agent_log.h"
#include "agent_names.h"
#include "agent_os.h"

/* The JVM, and the library's own environment in it. NULL until agent_init. */
extern JavaVM *agent_vm;
extern jvmtiEnv *agent_own_env;

/* agent_check_method_filter, for a filter that holds under= and notUnder=. */
void agent_check_stack_filter(JNIEnv *jni, const struct agent_filter *filter);

#endif
