/* A jvalue, for people and for JSON. `type` is the first letter of its descriptor. No Java code
 * runs, not even toString, and nothing is taken from the Java heap.
 *
 *   Value            Text                   JSON
 *   number, boolean  -7, 0.1, true          the same; "NaN", "Infinity" and "-Infinity" are strings
 *   char             'x'                    "x"
 *   null             null                   null
 *   String           "text"                 "text"
 *   a longer String  "text"...              "text..."
 *   another object   int[]@1b6d3586         {"class":"int[]","hash":"1b6d3586"}
 *
 * The hash is the object's identity hash. */
#ifndef AGENT_VALUES_H
#define AGENT_VALUES_H

#include <jvmti.h>

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    AGENT_STRING_LENGTH = 200 /* the most chars that are shown of a String */
};

void agent_append_value(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, char type,
                        jvalue value);
void agent_json_value(struct agent_text *out, const char *key, jvmtiEnv *jvmti, JNIEnv *jni,
                      char type, jvalue value);

#ifdef __cplusplus
}
#endif

#endif
