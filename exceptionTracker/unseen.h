/* What the events Exception and ExceptionCatch do not tell. */
#ifndef UNSEEN_H
#define UNSEEN_H

#include "agent.h"

/* `on_uncaught` is called in a critical section, for each exception that ends a thread. */
bool unseen_start(jvmtiEnv *jvmti, JNIEnv *jni,
                  void (*on_uncaught)(JNIEnv *jni, jobject exception));
/* Safe to call even if unseen_start was never called. */
void unseen_stop(jvmtiEnv *jvmti, JNIEnv *jni);

void JNICALL unseen_on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data);

#endif
