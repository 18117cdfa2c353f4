/* A summary of the heap, as a graph in native memory.
 *
 * An *individual* is a node for one object: a class, an object of a rare class, or a large array.
 * Any other object belongs to a *crowd*: the objects of one class that the walk first reached from
 * one node through one field. So a map of a million entries takes a handful of nodes.
 *
 * A sample of each crowd is tagged, and shows which other nodes refer to the crowd's objects. To
 * say "half of this crowd", the crowd is divided into 63 equal *lanes*, one bit for each.
 *
 * If only a few of a crowd's objects lead to something, nobody knows in which lanes those few are.
 * One way is sure to reach them: the way by which the walk found the crowd. That way has the
 * remaining bit, FIRST_WAY, which stands for no objects. */
#ifndef GRAPH_H
#define GRAPH_H

#include "walk.h"

#define ALL_LANES UINT64_MAX

enum {
    FIRST_WAY = 1,
    LANE_COUNT = 63,
    FEW = 32, /* objects or references */
    ROOT = 0, /* the node that stands for the JVM. The next nodes are those of the classes */

    /* Kinds of link, beside those of jvmtiHeapReferenceKind. */
    PERMANENT_CLASS = 100, /* from the root */
    OTHER_CLASS,           /* from the root, to a class that the JVM can unload */
    CLASS_FIELD,           /* a field of a Class object itself */
    HIDDEN_FIELD,
};

static inline uint64_t first_lanes(int64_t count)
{
    return ((UINT64_C(1) << count) - 1) << 1;
}

/* What a link is called. Links with equal texts share one name, such as those for an inherited
 * field in two subclasses. */
struct name {
    const char *text;
    int64_t references;
    bool is_inner; /* one of a collection's own links, or an array's element */
    bool can_hold; /* the link is a field or a root, and a walk can leave it out */
    bool is_own;   /* a field of the program's, and not of the JDK's or of a collection's */

    /* Estimates in bytes, for suspects.c. */
    int64_t mass, retained;
    bool has_retained;
};

/* A kind of reference: one field of one class, say, or the local variables of one method. */
struct link {
    struct link_key {
        int32_t kind;
        uint32_t type;  /* of the referrer; or the referrer itself, if that is a class */
        int64_t index;  /* of a field; the slot of a passing local; the tag of a thread */
        const void *of; /* the jmethodID of a local; the name of a CLASS_FIELD */
        int64_t is_passing;
    } key;
    enum rank rank;
    int64_t references;
    struct name *name;
    uint64_t holders; /* a bit for each holder that the link belongs to */
    bool is_ignored;  /* in the search for holders: see locals.c */
};

struct node {
    uint32_t type;
    uint32_t first_edge, edge_count;
    uint32_t parent, link; /* by which the walk first reached the node */
    uint32_t context;      /* the last link on the way there that is not plumbing */
    uint32_t own_link;     /* by which the crowd's objects form a list or a tree, or 0 */
    uint32_t references, stride, longest_stride, until_sample; /* for survey.c */
    bool is_individual;
    bool is_thread;   /* a running one, which is a root whatever else refers to it */
    bool is_repeated; /* the links that lead to this crowd come again after it */
    bool is_mixed;    /* the crowd has several parents, since the walk had no room for more nodes */
    bool is_whole;    /* what reaches one of the objects reaches all */
};

struct edge {
    uint32_t from, link;
    uint32_t target; /* a class's number, or MARKED plus a mark's */
    uint32_t to;
    uint64_t sources; /* the lanes of `from` whose objects have such a reference */
    uint64_t lanes;   /* of `to` that the edge reaches; if `to` is whole, those that lead there */
};

#define MARKED UINT32_C(0x80000000)

/* locals.c: the local variables that were there before the survey. */
struct locals {
    struct agent_table lasting; /* each with a bool: has the survey met the local too? */
    bool has_code_roots, is_past_survey;
};

/* hidden.c: the objects that only a reference holds which FollowReferences leaves out. */
struct hidden {
    struct pin {
        jweak object;
        jobject global; /* during a walk, so that the walk goes on from the object */
        uint32_t node;
    } * pins;
    size_t count, room;
    struct agent_field *class_fields; /* the links point to their names */
    jint class_field_count;
    bool is_incomplete;
};

struct graph {
    struct walk walk; /* the survey. Each node is the group with the same number */
    struct types *types;
    struct locals locals;
    struct hidden hidden;

    struct node *nodes;
    struct edge *edges;
    struct link *links;
    size_t node_room, edge_count, edge_room, link_count, link_room;
    struct agent_table names;

    /* Indexes, to find an edge or a link in a few nanoseconds. */
    uint32_t *edge_slots;
    size_t slot_count;
    struct agent_table links_by_key;
    struct of_type {
        uint32_t *links; /* by the kind, or by the index of the field */
        size_t link_room;
        uint32_t individuals;
    } * of_types;

    /* For survey.c and survivors.c. */
    struct agent_table mixed;
    struct use { /* a sample has a reference of this edge's kind */
        uint32_t edge, mark;
    } * uses;
    size_t use_count, use_room;
    uint64_t random;
    int64_t unseen;
    bool follows_weak;
    bool skips_leaves; /* strings and arrays of primitives, which lead to no target */
};

enum {
    FIRST_FIELD_PLACE = JVMTI_HEAP_REFERENCE_SUPERCLASS + 1, /* in of_type.links, after the kinds */
    TAG_UNSEEN = -1,   /* a target that the count has found, and the survey not yet */
    FEW_TARGETS = 5000 /* if a target class has no more objects, each is an individual */
};

/* graph.c. graph_init makes the root and the nodes of the classes. */
bool graph_init(struct graph *graph, struct types *types, JNIEnv *jni, int64_t longest_pause);
void graph_finish(struct graph *graph);
/* Returns the new node's number, or 0 on failure. */
uint32_t graph_add_node(struct graph *graph, struct node node);
/* Makes an individual, and returns the tag for its object, or 0 on failure. */
jlong graph_add_individual(struct graph *graph, uint32_t type, uint32_t parent, uint32_t link);
/* Finds or adds an edge. `to` is 0 in a new one. NULL on failure. */
struct edge *graph_edge(struct graph *graph, uint32_t from, uint32_t link, uint32_t target);

/* NULL if there is no such edge. */
const struct edge *graph_find_edge(const struct graph *graph, uint32_t from, uint32_t link,
                                   uint32_t target);

/* lanes.c: after the survey, gives each edge its lanes, and each node its list of edges. */
bool graph_settle(struct graph *graph);

/* links.c. The first two return a link's number, or 0 on failure. */
uint32_t link_for(struct graph *graph, struct link_key key);
uint32_t link_from_object(struct graph *graph, jvmtiHeapReferenceKind kind, uint32_t type,
                          const jvmtiHeapReferenceInfo *info);
/* The key of a root's link. `walk` is the walk under way. */
struct link_key key_of_root(const struct graph *graph, const struct walk *walk,
                            jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info);
/* NULL if the survey met no such reference. */
const struct link *link_if_known(const struct graph *graph, struct link_key key);

/* names.c: gives each link its name. */
bool name_links(struct graph *graph, JNIEnv *jni);

/* locals.c */
bool locals_note(struct graph *graph);
bool root_lasts(const struct locals *locals, const struct walk *walk, jvmtiHeapReferenceKind kind,
                const jvmtiHeapReferenceInfo *info);

/* hidden.c: reads the hidden references through JNI, and adds an edge for each. */
bool hidden_add_edges(struct graph *graph, JNIEnv *jni);
/* For one walk. `is_wanted` has a flag for each node, or is NULL for all. */
void hidden_pin(struct graph *graph, struct walk *walk, JNIEnv *jni, const bool *is_wanted);
void hidden_unpin(struct hidden *hidden, JNIEnv *jni);
void hidden_finish(struct hidden *hidden, JNIEnv *jni);

/* survey.c: the walk that fills the graph. */
bool survey(struct graph *graph, JNIEnv *jni, bool needs_all_bytes);

#endif
