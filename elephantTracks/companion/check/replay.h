/* `etrace check` replays a canonical trace, and stops at the first line that breaks one of the
 * properties which docs/trace-format.md numbers. It shares no logic with the agent, so it is a
 * second opinion. This is the state of the replay. */
#ifndef REPLAY_H
#define REPLAY_H

#include <inttypes.h>

#include "../etrace.h"
#include "../living.h"

#define ID "%" PRIx64
#define REQUIRE(condition, property, ...)                                                          \
    ((condition) ? (void)0 : reject(replay.trace->path, replay.trace->line, property, __VA_ARGS__))

struct extent {
    uint64_t length, size;
};

struct type {
    struct class *class;
    bool varies;            /* objects of this name need not have one size */
    struct extent *extents; /* those seen so far, by ascending length */
    size_t extent_count, extent_capacity;
};

struct frame {
    uint64_t method;
    struct object *receiver;
};

struct stack {
    size_t depth, capacity;
    struct frame *frames;
};

struct object {
    struct living living;
    struct type *type;
    uint64_t length;
    uint64_t stamp;
    uint64_t death_line; /* 0 until its D */
    uint32_t referrers, open_frames;
    struct object **slots;
    size_t slot_count;
    struct stack *stack; /* of a thread */
};

extern struct replay {
    struct reader *trace;
    struct program *program;
    struct living_table living;
    uint64_t now;
    bool has_begun, has_uses;
    uint64_t records, objects, deaths;
} replay;

void note_allocated(uint64_t id);
bool was_allocated(uint64_t id);
/* The living object that a column names; NULL for 0. The second gives it the present time. */
struct object *named(uint64_t id);
struct object *stamped(uint64_t id);
struct frame *top_frame(const struct object *thread);

/* allocations.c: properties 2 to 4 and 6 */
void check_allocation(const struct record *record);

/* calls.c: properties 5 and 6 */
void check_tick(const struct record *record);

/* slots.c: properties 6 to 8 */
void check_store(const struct record *record);

/* deaths.c: properties 9, 10 and 12 */
void check_use(const struct record *record);
void check_death(const struct record *record);
void end_run_of_deaths(void);

#endif
