/* dumper=jvm: the JVM writes the heap dump. It needs no tags, so its pause is many times shorter.
 */
#ifndef HPROF_JVM_DUMP_H
#define HPROF_JVM_DUMP_H

#include "agent.h"

bool jvm_dump_open(const char *path);
bool jvm_dump_start(JNIEnv *jni);
bool jvm_dump_write(JNIEnv *jni);
void jvm_dump_stop(JNIEnv *jni);

#endif
