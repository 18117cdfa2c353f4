/* A check compiles an answer with this file in front of it, so that the referee sees how the answer
 * uses memory. The referee is an agent that the check loads before the answer. */
#ifndef REFEREE_ANSWER_H
#define REFEREE_ANSWER_H

#include <stdlib.h>
#include <string.h>

#include <jvmti.h>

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
#endif

#endif
