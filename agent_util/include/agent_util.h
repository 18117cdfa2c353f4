/* Not the whole library, but only the functions of the JDK 8 demos' agent_util, for agents that
 * were written against it. Some of them end the process. New agents include agent.h or its parts.
 */
#ifndef AGENT_UTIL_H
#define AGENT_UTIL_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jni.h>
#include <jvmti.h>

#ifdef __cplusplus
extern "C" {
#endif

/* printf to stdout, flushed. */
void stdout_message(const char *format, ...);
/* printf to stderr, then exit with status 3. */
void fatal_error(const char *format, ...);

/* Skips separators, copies one token to buf, and returns the rest of str. NULL if there is no
 * token, or if it does not fit in max bytes. */
char *get_token(const char *str, const char *seps, char *buf, int max);

/* Does the method pass the comma-separated lists? agent_filter.h gives the rules. */
int interested(const char *cname, const char *mname, const char *include, const char *exclude);

/* On an error these call fatal_error. */
void check_jvmti_error(jvmtiEnv *jvmti, jvmtiError errnum, const char *str);
void *allocate(jvmtiEnv *jvmti, jint len);
void deallocate(jvmtiEnv *jvmti, void *ptr);

/* Adds the first NAME.jar found beside the agent's library, or in demo/jvmti/NAME under
 * java.home or its parent. */
void add_demo_jar_to_bootclasspath(jvmtiEnv *jvmti, const char *name);

#ifdef __cplusplus
}
#endif

#endif
