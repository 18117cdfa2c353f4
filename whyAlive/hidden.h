/* References that keep objects alive, and that FollowReferences leaves out. */
#ifndef HIDDEN_H
#define HIDDEN_H

#include "graph.h"

struct hidden {
    jobject *pins; /* global references, so that the walks go on from the far end of each edge */
    size_t count, room;
    struct agent_field *class_fields; /* the edges point to their names */
    jint class_field_count;
};

/* Reads the hidden references through JNI, and adds an edge for each. Call it after graph_init. */
bool hidden_add_edges(struct hidden *hidden, struct graph *graph, JNIEnv *jni);
/* Deletes the pins. Call it after the walks. */
void hidden_unpin(struct hidden *hidden, JNIEnv *jni);
void hidden_finish(struct hidden *hidden);

#endif
