/* Stacks: names for JVMTI's frames, and profiles of weighted stacks. */
#ifndef AGENT_STACKS_H
#define AGENT_STACKS_H

#include <jvmti.h>

#include "agent_table.h"
#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Copied from the JVM when the method is first seen, so it outlives the method's class. Methods
 * with all the same names share one, which lasts until the agent has stopped. */
struct agent_method {
    const char *class_signature; /* Ljava/util/Map$Entry; */
    const char *class_name;      /* java.util.Map$Entry */
    const char *name;
    const char *descriptor;
    const char *source; /* NULL if the class names no source file */
    bool is_hook;       /* belongs to an agent's hook class, java/lang/JvmtiHook_* */
};

/* Has no padding, so an array of frames can be the key of a table. */
struct agent_frame {
    const struct agent_method *method;
    int32_t bci;  /* in the code that runs; -1 in a native method */
    int32_t line; /* 0 if not known */
};

/* Any thread may call these two, while the methods are on some stack and so cannot be unloaded.
 * They need can_get_source_file_name and can_get_line_numbers. They take a lock and ask the JVM,
 * so a hot path looks up the raw frames in a table of its own first. */

/* Never NULL: a method that has been unloaded, or cannot be named, is called "unknown". */
const struct agent_method *agent_method_of(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id);
/* Names `count` frames, leaves out those of hook classes, and returns how many are left. */
size_t agent_name_frames(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *raw, size_t count,
                         struct agent_frame *named);

/* For the stack of a thread that is blocked on a monitor, before its frames are named. HotSpot's
 * interpreter has by then moved on to the instruction after monitorenter, which is often on the
 * next line. This moves the top frame back. It adds can_get_bytecodes, which is always granted. */
void agent_mend_blocked_frame(jvmtiEnv *jvmti, jvmtiFrameInfo *frames, jint count);

/* Is this the stack of a pool's worker, or of a library's service thread, that waits for work? Only
 * the innermost AGENT_IDLE_DEPTH frames matter. */
enum {
    AGENT_IDLE_DEPTH = 16
};
bool agent_frames_are_idle(const struct agent_frame *frames, size_t count);

/* Looks a bci up in what GetLineNumberTable gave. 0 if it has no line. */
int32_t agent_line_at(const jvmtiLineNumberEntry *table, jint count, jlocation location);

/* Cuts from the signature of a hidden class, such as a lambda's, what differs in each run. The
 * names in a struct agent_method, and those from agent_type_name, are cut so too. */
void agent_trim_signature(char *signature);
/* Turns a signature into a name as in source code: int[] for [I. The caller frees it. */
char *agent_type_name(const char *signature);

/* Adds a line for each frame, as in a Java stack trace: "      at C.method(C.java:12)". */
void agent_text_frames(struct agent_text *out, const struct agent_frame *frames, size_t count);
/* Adds "class", spelt as given, and "class_name", spelt as in source code. The name may be a
 * signature, or have slashes or dots. One in parentheses is a remark, and has no class_name. */
void agent_json_class(struct agent_text *out, const char *name);
/* Adds an array of {"class", "class_name", "method", "descriptor", "file", "line", "bci"}. */
void agent_json_frames(struct agent_text *out, const char *key, const struct agent_frame *frames,
                       size_t count);

enum agent_weight {
    AGENT_BYTES,
    AGENT_NANOSECONDS,
    AGENT_SAMPLES,
};

/* One of the values that each stack has in pprof. */
struct agent_measure {
    const char *name; /* "alloc_space" */
    enum agent_weight unit;
};

/* Weighted stacks, merged into a tree. Set the first three members and leave the rest zero. It
 * copies all names, and locking is the caller's. docs/flame-graphs.md describes the formats. */
struct agent_profile {
    const char *title; /* of the page: "Live bytes" */
    enum agent_weight unit;
    bool lines; /* the innermost frame of each stack is named with its line */

    struct agent_table names, nodes;
    bool failed; /* memory ran out: writing the profile marks the text as failed */

    /* Optional. The measures end with {0}, and the weight is the one whose index is `drawn`. */
    const struct agent_measure *measures;
    size_t drawn;
    const char *tag; /* pprof shows a leaf as a tag: of this name, if not "class" */

    struct agent_pprof *pprof; /* private: with format=pprof it has the stacks, and the tree none */
};

/* Frames run from the innermost. `root` goes below the outermost, and `leaf` on top of the
 * innermost: a thread and a type, say. Either may be NULL. A weight below 1 adds nothing. */
void agent_profile_add(struct agent_profile *profile, const char *root,
                       const struct agent_frame *frames, size_t count, const char *leaf,
                       int64_t weight);
/* The same for a stack of plain names, which run from the outermost. */
void agent_profile_add_names(struct agent_profile *profile, const char *const *names, size_t count,
                             int64_t weight);
/* These two take a value for each of the profile's measures, which a profile that has any needs. */
void agent_profile_add_values(struct agent_profile *profile, const char *root,
                              const struct agent_frame *frames, size_t count, const char *leaf,
                              const int64_t *values);
void agent_profile_add_named_values(struct agent_profile *profile, const char *const *names,
                                    size_t count, const int64_t *values);
void agent_profile_finish(struct agent_profile *profile);

/* Writes a profile in the output's format, and finishes it. */
void agent_write_profile(struct agent_text *out, struct agent_profile *profile);
void agent_write_collapsed(struct agent_text *out, const struct agent_profile *profile);
void agent_write_html(struct agent_text *out, const struct agent_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
