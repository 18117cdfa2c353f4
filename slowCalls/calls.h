/* The samples of each call that is under way, and what is kept of the calls that were slow. Any
 * thread may call these. Times are those of System.nanoTime. */
#ifndef CALLS_H
#define CALLS_H

#include "slots.h"
#include "watch.h"

#define NOT_SAMPLED "[not sampled]"

/* The options, which do not change during a run. */
extern struct settings {
    int64_t slower, interval, depth, max;
} settings;

/* These two are set from calls_start to calls_stop. A stack's label is the thread's state. */
extern struct slots *slots;
extern struct agent_stack_table *call_stacks;

/* One call, as a report lists it. */
struct listed_call {
    const struct agent_point *point;
    char *thread;
    int64_t wall_time, duration; /* when it began, and how long it took or has taken */
    struct agent_stack *stack;   /* where it is now; NULL if it has ended */
};

bool calls_start(void);
void calls_stop(void);

/* Adds a sample to the slot's call, unless the call that began then has ended. Takes over the hold
 * on the stack and the thread's name, which may be NULL. */
void calls_add_sample(int slot, int64_t began, int64_t now, struct agent_stack *stack,
                      char *thread);
/* Drops the samples of the calls that have ended without being slow. */
void calls_drop_fast(void);
/* Frees the stacks that only such calls had. */
void calls_sweep(void);

/* Keeps the samples of a slow call. `unsampled` gets the time of a call that has none. */
void calls_keep(int slot, int64_t began, int64_t ended, struct agent_stack *unsampled);
/* Counts a slow call. It is listed if it is among the slowest, and has a thread. Takes over the
 * thread's name. */
void calls_count(struct listed_call call, int point);

/* Time that slow calls have spent at one stack. */
struct share {
    struct agent_stack *stack;
    const char *state;
    int64_t nanos;
    bool is_unfinished;
};

/* What a report shows. The lists of calls have the longest first. */
struct findings {
    int64_t slow[WATCH_MAX_POINTS];
    struct listed_call *slowest, *running;
    struct share *shares;
    size_t slowest_count, running_count, share_count;
    size_t running_room, share_room;
};

/* With the option delta, the next findings begin from now. */
struct findings calls_take(int64_t now);
void findings_finish(struct findings *findings);

#endif
