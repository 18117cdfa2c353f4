/* The part of the heap that can lead to the objects in question, as a graph in native memory. */
#ifndef GRAPH_H
#define GRAPH_H

#include "agent.h"

/* A loaded class. The class's number is the tag of its Class object, and also the number of that
 * object's node. The number 0 stands for any class that was loaded after the list was made. */
struct type {
    jweak klass;
    char *name;
    int64_t objects; /* in the heap, garbage too */
    int64_t bytes;   /* of reachable instances; set only if types_list had with_bytes */
    bool is_loader, is_reference, is_target;
    bool is_root;             /* its statics count as roots */
    const char *hidden_field; /* an instance field that the walk leaves out, or NULL */
    /* May an instance lead to a target? May the class itself, if it is no root? */
    bool instance_leads, class_leads;
};

/* Node 0 stands for the JVM, and has an edge to each root. Edge 0 ends a list. */
struct node {
    uint32_t type, first_edge;
    bool is_pinned;  /* one of its JNI global references is the agent's own: see struct hidden */
    bool is_counted; /* already counted in a row of the report */
    jlong size;      /* 0 until the walk has reached it */
};

/* Tags of objects that have no node. suspects.c uses the other negative tags. */
#define TAG_UNSEEN INT64_C(-1) /* a target that the count has found, and no walk yet */
#define TAG_HIDES INT64_MIN    /* has a hidden_field; only within hidden_add_edges */

enum {
    ROOT_CLASS = 100, /* kinds of edge, beside those of jvmtiHeapReferenceKind */
    NEW_REFERRER,     /* from an object whose class led to no target at the first walk */
    CLASS_FIELD,      /* a field of a Class object itself */
    HIDDEN_FIELD,
};

struct edge {
    uint32_t to, next;
    int32_t kind;
    union {
        int64_t index; /* of a field */
        jmethodID method;
        const char *name; /* of a CLASS_FIELD */
    };
};

struct graph {
    jvmtiEnv *jvmti; /* in which a node's number is its object's tag */
    struct type *types;
    struct node *nodes;
    struct edge *edges;
    size_t type_count, node_count, edge_count, node_room, edge_room;
    int64_t unseen; /* objects with TAG_UNSEEN */
    bool of_loaders, failed;
    bool is_partial; /* the walk under way is of one static field, and of strong references */
};

/* Is this the tag of a class in `types`? A class that was loaded after the list was made is an
 * object like any other: its tag may be 0, a node's number or negative. */
static inline bool graph_is_class(const struct graph *graph, jlong tag)
{
    return tag > 0 && tag < (jlong)graph->type_count;
}

/* The place in `types` for an object whose class has this tag. Never index `types` with a tag
 * directly. */
static inline uint32_t graph_type_of(const struct graph *graph, jlong class_tag)
{
    return graph_is_class(graph, class_tag) ? (uint32_t)class_tag : 0;
}

/* graph.c. graph_init makes the nodes of the classes. graph_add_node returns the new node's number,
 * or 0 on failure. */
bool graph_init(struct graph *graph);
jlong graph_add_node(struct graph *graph);
void graph_add_edge(struct graph *graph, jlong from, struct edge edge);

/* types.c: tags each class with its number. Keeps no class alive. `with_bytes` also sums each
 * class's reachable bytes, which takes a walk of the heap. */
bool types_list(struct graph *graph, JNIEnv *jni, bool with_bytes);
/* Marks the targets and the roots. False, with the cause logged, if the names match no class. */
bool types_choose(struct graph *graph, const char *names, bool loaders);
/* Counts the instances of each class, and tags the targets with TAG_UNSEEN. Call it after the
 * survey: each tag slows every later walk. */
bool types_count(struct graph *graph);
void types_finish(struct graph *graph, JNIEnv *jni);

/* Is the class, or one of its superclasses, called `name`? This compares names, because FindClass
 * may run a class loader, which a full heap does not allow. */
bool types_extends(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name);

/* hidden.c: references that keep objects alive, and that FollowReferences leaves out. */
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

/* suspects.c: a short cut for a large heap: guess which static fields hold the targets, and tag
 * only the objects that those fields lead to. Classes alone cannot tell a leaking HashMap from the
 * others. */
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

/* A search follows the edges of each rank only when the edges of all earlier ranks lead to no new
 * node. */
enum rank {
    BY_STATIC,
    BY_OTHER_ROOT,
    SOFTLY,
    BY_FINALIZER,
    UNKNOWN,
    WEAKLY,
};

struct link {
    const char *text; /* "" for none */
    enum rank rank;
};

/* links.c: what an edge is called. Links with equal texts share one string, so texts can be
 * compared by address. */
struct links {
    struct agent_table by_edge, texts;
};
struct link link_of(struct links *links, const struct graph *graph, JNIEnv *jni, uint32_t from,
                    const struct edge *edge);

/* fields.c: the name of a field, which the caller frees, or NULL if there is no such index. Pass
 * the referrer's class, or for a static field the referrer itself. This makes local references. */
char *field_at(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, jint index, jclass *declaring);

/* chains.c */

enum {
    LONGEST_CHAIN = 100
};

struct chain {
    struct chain *before;
    const char *link,
        *repeated; /* the second is a link that follows any number of times, or NULL */
    int length;
};

struct row {
    struct row_key {
        const struct chain *chain; /* NULL if the walk found none */
        const char *type;
        int64_t rank;
    } key;
    int64_t objects, bytes;
};

struct answer {
    struct links links;
    struct agent_table chains, rows;
    const char *remark; /* what is missing from the rows, or NULL */
};

/* Puts each target into the row of its shortest chain; with `trusts_weak` false, only if that chain
 * is not weak. False if memory ran out. */
bool find_chains(struct answer *answer, struct graph *graph, JNIEnv *jni, bool trusts_weak);
bool add_to_row(struct answer *answer, struct row_key key, int64_t objects, int64_t bytes);
void answer_finish(struct answer *answer);

/* survivors.c: adds the targets that have no chain, but survive a collection. The agent must hold
 * no reference to any of them. */
bool add_survivors(struct answer *answer, struct graph *graph, JNIEnv *jni);

/* report.c */
void write_rows(struct agent_text *out, struct answer *answer, int64_t max_rows,
                enum agent_cause cause);

#endif
