/* One swap, on its way from the directory through the review to the JVM and the report. */
#ifndef SWAP_H
#define SWAP_H

#include "files.h"

/* A loaded class and the file of its name. Each loader's class has a pair of its own. */
struct pair {
    jclass klass;
    struct class_file *file;
    struct pair *next_of_file;
    bool is_changed;

    /* From the review: */
    bool is_reviewed;
    bool has_new_initialiser;
    uint64_t old_code; /* a hash: see outline.h */
};

struct swap {
    struct agent_table *files;
    /* An attach asked for this swap. A refusal is then an error, and even an empty swap is
     * reported. */
    bool is_asked;
    bool is_second; /* a second round, for the classes that loaded during the first */

    struct pair *pairs;
    size_t pair_count;
    int64_t not_loaded; /* changed files whose class no loader has */

    /* Two arrays of `count` items: what RedefineClasses takes, and where each came from. */
    jvmtiClassDefinition *definitions;
    struct pair **changed;
    jint count;

    struct refusal {
        const struct class_file *culprit; /* NULL if no one class is at fault */
        jvmtiError error;                 /* the JVM's reason for refusing, if the JVM refused */
        struct agent_text hazard;         /* hotSwap's reason, if hotSwap refused */
    } refusal;
};

/* gather.c: fills in the swap's arrays, which the caller frees, with local references. Logs a
 * failure. */
bool gather(jvmtiEnv *jvmti, JNIEnv *jni, struct swap *swap);

/* review.c: looks at a swap before the JVM does. False, with swap->refusal filled in, if the swap
 * would harm the program. */
bool review_swap(jvmtiEnv *jvmti, JNIEnv *jni, struct swap *swap);

/* report.c. A refusal is also logged: as an error, or else as a warning. */
void write_swap(struct agent_text *out, const struct swap *swap);
void write_refusal(struct agent_text *out, const struct swap *swap, const char *jvm_flags);

#endif
