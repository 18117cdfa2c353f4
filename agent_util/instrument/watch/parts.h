/* What the files behind watch.h share. */
#ifndef WATCH_PARTS_H
#define WATCH_PARTS_H

#include "../loaded.h"
#include "../private.h"
#include "../watch.h"

/* registry.c: any thread may call the first two. */

/* Adds a copy of the watch, unless its class has one like it. Returns how many watches the class
 * has then, or 0 on failure. */
int32_t watch_register(struct watch watch);
/* The chain of a class's watches, or NULL. */
struct watch *watch_list_of(const char *class_name);
void watch_forget_all(void);

/* choose.c */

/* A search for the methods that need probes. A class's tag is the number of watches that the class
 * had when it was last chosen, or 0. */
struct watch_search {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct agent_point *points;
    jclass *chosen; /* global references to the classes that are to be retransformed */
    size_t count, capacity;
};

/* Adds the classes that hold the methods which run for a prepared class. */
void watch_choose(struct watch_search *search, jclass klass);
/* Adds one class. */
void watch_keep(struct watch_search *search, jclass klass);

/* prober.c */
bool watch_prober_start(JNIEnv *jni, const struct classfile_probes *wanted);
void watch_prober_stop(JNIEnv *jni);
/* For the event ClassPrepare. False if the class may run for a while before it has its probes. */
bool watch_probe_and_wait(JNIEnv *jni, jclass klass);

/* calls.c: what a method that a compiler has written calls. The texts are empty if the method is
 * not of that kind. */

/* The overload to which a bridge leads. */
struct classfile_member watch_bridge_target(const struct loaded_method *method);
/* The supertype's method to which this one only passes the call on. */
struct classfile_member watch_super_target(const struct loaded_method *method);
/* For the method of a lambda's hidden class: the method that holds the lambda's body. */
struct classfile_member watch_lambda_body(const struct loaded_method *method);

#endif
