/* A check compiles an answer with this file in front of it, so that the referee sees how the answer
 * uses memory and the library. The referee is an agent that the check loads before the answer. */
#ifndef REFEREE_ANSWER_H
#define REFEREE_ANSWER_H

#include <stdlib.h>
#include <string.h>

#include <jvmti.h>

#include "agent_options.h"
#include "agent_sections.h"

#ifndef REFEREE_API
#define REFEREE_API JNIIMPORT
#endif

REFEREE_API void *referee_malloc(size_t size);
REFEREE_API void *referee_calloc(size_t count, size_t size);
REFEREE_API void *referee_realloc(void *address, size_t size);
REFEREE_API char *referee_strdup(const char *text);
REFEREE_API void referee_free(void *address);
/* Counts the texts that the answer has got from JNI and not released. Returns `jni`. */
REFEREE_API JNIEnv *referee_count_text(JNIEnv *jni, int change);
/* Makes a finding of the text unless the condition holds. Returns the condition. */
REFEREE_API bool referee_demand(bool condition, const char *finding);

#ifndef REFEREE_H
#define malloc(size) referee_malloc(size)
#define calloc(count, size) referee_calloc(count, size)
#define realloc(address, size) referee_realloc(address, size)
#undef strdup
#define strdup(text) referee_strdup(text)
#define free referee_free
#define GetStringUTFChars(jni, ...) GetStringUTFChars(referee_count_text(jni, 1), __VA_ARGS__)
#define ReleaseStringUTFChars(jni, ...)                                                            \
    ReleaseStringUTFChars(referee_count_text(jni, -1), __VA_ARGS__)
#define agent_sections_close()                                                                     \
    referee_demand(agent_sections_close(), "A thread passed agent_enter, and never agent_leave.")
#define agent_read_options(table, args)                                                            \
    (referee_demand(sizeof(table) < sizeof *(table) ||                                             \
                        !(table)[sizeof(table) / sizeof *(table)-1].name,                          \
                    "The last row of the table of options must be {0}."),                          \
     agent_read_options(table, args))
#endif

#endif
