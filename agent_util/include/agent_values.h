/* The values of the program's variables: how they are shown, and the paths and conditions that a
 * user types about them. No Java code runs, not even toString, and nothing is taken from the Java
 * heap. docs/values.md is the manual.
 *
 * A value comes with its `type`, the first letter of its descriptor. Between init and finish any
 * thread may call these functions. Only agent_path_holds leaves local references behind. */
#ifndef AGENT_VALUES_H
#define AGENT_VALUES_H

#include <jvmti.h>

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The type for an object whose constructor may not have finished. A path can lead through such an
 * object, but the object itself is shown only by its class and identity hash. */
#define AGENT_IDENTITY '@'
/* The types for a value that is not to be shown, that the JVM refuses to read, and that does not
 * exist. Only a remark is written for these. */
#define AGENT_HIDDEN '*'
#define AGENT_UNREADABLE '?'
#define AGENT_MISSING '!'

enum {
    AGENT_MAX_EXPAND = 8
};

/* One when= or show=. Only agent_values_init can make one, since a private part follows. */
struct agent_path {
    const char *text;     /* as it was typed, without any comparison: order.customer.id */
    const char *variable; /* with which it starts, in modified UTF-8: order */
    struct agent_path *next;
};

struct agent_values {
    /* What the user has typed. */
    const char *when, *show, *hide;
    int64_t expand;
    bool has_expand;
    /* Made by agent_values_init, in the order in which they were typed. */
    struct agent_path *conditions, *shown;
};

/* The rows of an option table for expand= and hide=, and those for when= and show=. */
/* clang-format off */
#define AGENT_VALUE_OPTIONS(values)                                                                \
    {"expand", NULL, "show this many levels of an object's fields (default: 1, and in JSON 0)",    \
     .number = &(values).expand, .max = AGENT_MAX_EXPAND, .given = &(values).has_expand},          \
    {"hide", NULL, "mask these names too, as in *card*; none unmasks password, secret and token",  \
     .list = &(values).hide}
#define AGENT_PATH_OPTIONS(values)                                                                 \
    {"when", NULL, "only if this holds, as in order.customer.id==7", .list = &(values).when},      \
    {"show", NULL, "show this value too, as in order.lines[0].price", .list = &(values).show}
/* clang-format on */

/* For the agent's `check`: reads the paths, and puts expand= and hide= in force. On bad input this
 * logs the cause. Without this call the defaults hold. It frees what an earlier call has made. */
bool agent_values_init(struct agent_values *values);
/* For the agent's `stop`. */
void agent_values_finish(struct agent_values *values, JNIEnv *jni);
/* For the agent's `report`: makes an error of each path that was tried, and never led anywhere. */
void agent_values_report(const struct agent_values *values);

/* Adds a value, in JSON under the name. */
void agent_write_value(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                       char type, jvalue value);
/* The same, but masked if hide= takes in the name. In text it is a line: "    name = value". */
void agent_write_variable(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                          char type, jvalue value);
/* Adds a Throwable's message, in text without quotes. Returns false if it is null. */
bool agent_write_message(struct agent_text *out, const char *name, jvmtiEnv *jvmti, JNIEnv *jni,
                         jthrowable throwable);
/* Does hide= take in the name? If so, and a value is shown under another name, such as arg0, give
 * it the type AGENT_HIDDEN. */
bool agent_hides(const char *name);

/* The object is NULL for a static field. An object comes as a new local reference. */
jvalue agent_get_field(JNIEnv *jni, jclass klass, jobject object, jfieldID field, char type);

/* These two take the value of the path's variable. If a field on the path does not exist, the user
 * is told at once, with the nearest name, and the condition does not hold.
 *
 * Once agent_path_holds has met a class, it makes only JNI calls for that class's objects. To save
 * calls it leaves local references: at most 12 if each condition is tested once. */
bool agent_path_holds(struct agent_path *condition, jvmtiEnv *jvmti, JNIEnv *jni, char type,
                      jvalue value);
/* Adds what the path leads to, as agent_write_variable does, under the path's text. */
void agent_write_path(struct agent_text *out, struct agent_path *path, jvmtiEnv *jvmti, JNIEnv *jni,
                      char type, jvalue value);
/* A place has no variable for the path, but only the `count` variables of these names. Tells the
 * user of the nearest, once, unless the variable has been found elsewhere. */
void agent_path_lacks_variable(struct agent_path *path, const char *const *names, size_t count);
/* A place has the path's variable, whether or not the program ever comes there. */
void agent_path_finds_variable(struct agent_path *path);

/* The locals are the variables of one event, with which its paths can start. */
struct agent_variable {
    const char *name;
    jvalue value;
    char type;
    bool is_hidden; /* masks it even if hide= does not take in its name */
    /* Only for the variable of a frame, which is read when it is needed. */
    bool is_in_frame;
    char alias[8]; /* arg0 and so on for an argument, or else empty */
    jint slot;
};

struct agent_locals {
    struct agent_variable *variables;
    size_t count;
    /* The rest is for the locals of a frame. */
    jint depth;
    bool lacks_names; /* the class was compiled without -g, so there are only this and arguments */
};

/* The variables of one of this thread's frames, where 0 is the innermost. This needs
 * can_access_local_variables. agent_locals_finish is only for locals that were made so. */
void agent_locals_init(struct agent_locals *locals, jvmtiEnv *jvmti, JNIEnv *jni, jint depth,
                       jvmtiFrameInfo frame);
void agent_locals_finish(struct agent_locals *locals);

/* Do all the conditions hold? This also tells the user of paths whose variable is not there. */
bool agent_locals_pass(const struct agent_locals *locals, const struct agent_values *values,
                       jvmtiEnv *jvmti, JNIEnv *jni);
/* Adds each variable, in JSON under "locals". */
void agent_write_locals(struct agent_text *out, const struct agent_locals *locals, jvmtiEnv *jvmti,
                        JNIEnv *jni);
/* Adds the value of each show=, if there is any, in JSON under "shown". */
void agent_write_shown(struct agent_text *out, const struct agent_locals *locals,
                       const struct agent_values *values, jvmtiEnv *jvmti, JNIEnv *jni);

#ifdef __cplusplus
}
#endif

#endif
