/* A short cut for a large heap: guess which static fields hold the targets, and tag only the
 * objects that those fields lead to. Classes alone cannot tell a leaking HashMap from the
 * others. */
#ifndef SUSPECTS_H
#define SUSPECTS_H

#include "graph.h"

struct suspects {
    struct suspect {
        jlong holder; /* the class's tag */
        jint index;   /* of its field */
        bool has_targets;
    } * all;
    size_t count, room;
    size_t current; /* one more than the number of the field that the walk seems to be under */
    uint64_t references;
};

/* Call this for each reference of the first walk. Any tag that it sets is negative. */
void suspects_note(struct suspects *suspects, struct graph *graph, jint static_index,
                   jlong class_tag, jlong *tag, const jlong *referrer_tag);

/* Has `walk` copy what each suspect field refers to. True if that finds all the targets. */
bool suspects_explain(const struct suspects *suspects, struct graph *graph, JNIEnv *jni,
                      bool (*walk)(struct graph *graph, jobject from));

#endif
