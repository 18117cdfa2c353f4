/* The part of the heap that can lead to the objects in question, as a graph in native memory. */
#ifndef GRAPH_H
#define GRAPH_H

#include "agent.h"

/* A class's number is the tag of its Class object, and so its node too. 0 is for one too new. */
struct type {
    jweak klass;
    char *name;
    int64_t objects, bytes;
    bool is_filler, is_loader, is_reference, is_target;
    bool is_root; /* its statics count as roots */
    /* May an instance lead to a target? May the class itself, if it is no root? */
    bool instance_leads, class_leads;
};

/* Node 0 stands for the JVM, and has an edge to each root. Edge 0 ends a list. */
struct node {
    uint32_t type, first_edge;
    jlong size; /* 0 until the walk has reached it */
};

enum {
    ROOT_CLASS = 100, /* kinds of edge, beside those of jvmtiHeapReferenceKind */
    NEW_REFERRER,     /* from an object that led nowhere a moment ago */
};

struct edge {
    uint32_t to, next;
    int32_t kind;
    union {
        int64_t index; /* of a field */
        jmethodID method;
    };
};

struct graph {
    jvmtiEnv *jvmti; /* in which a node's number is its object's tag */
    struct type *types;
    struct node *nodes;
    struct edge *edges;
    size_t type_count, node_count, edge_count, node_room, edge_room;
    bool of_loaders, failed;
    bool is_partial; /* the walk under way is of one static field, and of strong references */
};

/* graph.c. The first makes the nodes of the classes. A new node's number is 0 on failure. */
bool graph_init(struct graph *graph);
jlong graph_add_node(struct graph *graph);
void graph_add_edge(struct graph *graph, jlong from, struct edge edge);

/* A search follows the edges of each rank only when those before it lead no further. */
enum rank {
    BY_STATIC,
    BY_OTHER_ROOT,
    SOFTLY,
    WEAKLY,
    UNKNOWN,
};

struct link {
    const char *text; /* "" for none */
    enum rank rank;
};

/* links.c: what an edge is called. Links with the same text have the same address for it. */
struct links {
    struct agent_table by_edge, texts;
};
struct link link_of(struct links *links, const struct graph *graph, JNIEnv *jni, uint32_t from,
                    const struct edge *edge);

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
};

/* Puts each target into the row of its shortest chain. False if memory ran out. */
bool find_chains(struct answer *answer, const struct graph *graph, JNIEnv *jni);
void answer_finish(struct answer *answer);

/* report.c */
void write_rows(struct agent_text *out, struct agent_table *rows, int64_t max_rows,
                enum agent_cause cause);

#endif
