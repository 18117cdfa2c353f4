/* Follows each class from its bytes, which get probes, to its definition in the names file. */
#ifndef CLASSES_H
#define CLASSES_H

#include "record/recorder.h"

/* Sets the callbacks for ClassFileLoadHook, ClassLoad and ClassPrepare. */
void classes_set_callbacks(jvmtiEventCallbacks *callbacks);
/* Rewrites the classes that are loaded, and from then on each new one. */
bool classes_start(JNIEnv *jni, jclass hook);
/* Defines the classes that came without events, and reports those that have no probes for it. */
void classes_catch_up(JNIEnv *jni);

#endif
