/* What a report says: rows of objects by their chains, and holders with what they retain. */
#ifndef ANSWER_H
#define ANSWER_H

#include "question.h"
#include "search.h"

struct row {
    struct row_key {
        const struct chain *chain;
        const char *type;
        int64_t rank;
    } key;
    struct agent_amount amount;
};

enum {
    MOST_HOLDERS = 63, /* a bit for each; the last bit is for suspects.c */
    MAIN_CLASSES = 3
};

/* A field in all the objects that have it, or one kind of root. */
struct holder {
    char *name;
    uint64_t bit; /* in link.holders */
    const struct chain *chain;
    struct agent_amount retained;
    int64_t shared;      /* its shares' bytes, for ranking */
    int64_t reach;       /* an estimate of the bytes that the search reached by way of the holder */
    int64_t unexplained; /* bytes that the graph took for retained, and a count did not */
    uint64_t guess;      /* the bit of a holder that may keep those alive, or 0 */
    uint64_t inside;     /* the bit of the nearest holder on the chain to this one, or 0 */
    int class_copies;    /* of a static field: in how many classes of that name it is set */
    bool is_named, is_shown, was_tried, is_measured, is_exact;
    struct main_class {
        const char *name;
        struct agent_amount amount;
    } main_classes[MAIN_CLASSES]; /* of what it retains, once that is measured */
};

/* Objects that two holders both keep alive. */
struct share {
    uint64_t holders; /* two bits */
    int64_t bytes;
    bool has_others; /* clearing both holders would not free the objects */
    bool is_measured, is_exact;
};

struct answer {
    struct agent_table chains;
    struct agent_text remark; /* what the report lacks */

    struct agent_table rows;
    bool is_sampled;

    bool has_holders;
    struct holder holders[MOST_HOLDERS];
    size_t holder_count, holders_left_out;
    struct agent_table shares;
    struct agent_amount strong; /* all that is strongly reachable */
    bool is_strong_exact;
    int64_t drift; /* bytes by which the program is known to have changed the heap meanwhile */
};

/* rows.c */

/* Puts each target into the row of its chain. Without targets, does so for every object. */
bool add_rows(struct answer *answer, struct search *search);
/* The key's chain is NULL if the search found none. */
bool add_to_row(struct answer *answer, struct row_key key, struct agent_amount amount);
void add_remark(struct answer *answer, const char *text);
void answer_finish(struct answer *answer);

/* survivors.c: targets that have no chain. count_heap comes before the survey. */
bool count_heap(struct graph *graph);
/* Without targets, in a heap that has run out and so has no garbage: adds each large class whose
 * objects the survey missed. */
bool add_unseen_classes(struct answer *answer, const struct graph *graph);
bool add_survivors(struct answer *answer, const struct search *search, struct graph *graph,
                   JNIEnv *jni);

/* holders.c: the list of holders. Call these after name_links. */

void add_named_holder(struct answer *answer, struct graph *graph, JNIEnv *jni,
                      const struct named_field *field);
/* Finds or adds the holder that has the links of this name. NULL if there is no room. */
struct holder *holder_for(struct answer *answer, struct graph *graph, const struct name *name);
struct holder *holder_with_bit(struct answer *answer, uint64_t bit);
/* The other holder of a share. */
struct holder *partner_in(struct answer *answer, const struct share *share,
                          const struct holder *holder);
/* Sums each holder's shares, and sorts the holders by all that they keep alive. */
void rank_holders(struct answer *answer);

/* estimates.c: adds the largest holders, and estimates what each holder retains and shares. Unless
 * some holders are named, shows the first `most`. */
bool estimate_holders(struct answer *answer, struct graph *graph, int64_t most);

/* retained.c: replaces the estimates with counts. */

/* Counts, in `walk`, all that is strongly reachable without the holders that have these bits. */
typedef bool count_function(struct walk *walk, const struct graph *graph, JNIEnv *jni,
                            uint64_t without);
bool measure_holders(struct answer *answer, struct graph *graph, JNIEnv *jni,
                     count_function *count);

/* report.c */
void write_answer(struct agent_text *out, struct answer *answer, const struct types *types,
                  int64_t max_rows, enum agent_cause cause);

#endif
