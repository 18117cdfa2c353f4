#include <stdlib.h>

#include "replay.h"

static uint64_t misplaced_line; /* the first D that uses do not account for */

/* The run of D records that is being read. */
static struct object **dying;
static size_t dying_count, dying_capacity;

static void check_placement(void)
{
    if (replay.has_uses && misplaced_line)
        reject(replay.trace->path, misplaced_line, 12,
               "the object's last use, and its last holder's death, were at an earlier time");
}

void check_use(const struct record *record)
{
    replay.has_uses = true;
    check_placement();
    stamped(record->numbers[0]);
    stamped(record->numbers[1]);
}

void check_death(const struct record *record)
{
    uint64_t id = record->numbers[0], thread = record->numbers[1];
    struct object *object = living_find(&replay.living, id);
    REQUIRE(object && !object->death_line, 2, "object " ID " %s", id,
            was_allocated(id) ? "dies twice" : "has not been allocated");
    REQUIRE(!thread || living_find(&replay.living, thread) || was_allocated(thread), 2,
            "thread " ID " has not been allocated", thread);
    REQUIRE(object->open_frames == 0, 10, "object " ID " is the receiver of an open frame", id);
    object->death_line = replay.trace->line;
    dying = reach(dying, &dying_capacity, dying_count, sizeof(void *));
    dying[dying_count++] = object;
    replay.deaths++;
}

/* Whatever a dying object with the present stamp refers to was reachable until now. */
static void pass_stamps_on(void)
{
    static struct object **stack;
    static size_t capacity;
    stack = reach(stack, &capacity, dying_count, sizeof(void *));
    size_t depth = 0;
    for (size_t i = 0; i < dying_count; i++) {
        if (dying[i]->stamp == replay.now)
            stack[depth++] = dying[i];
    }
    while (depth > 0) {
        const struct object *holder = stack[--depth];
        for (size_t slot = 0; slot < holder->slot_count; slot++) {
            struct object *target = holder->slots[slot];
            if (target && target->death_line && target->stamp != replay.now) {
                target->stamp = replay.now;
                stack[depth++] = target;
            }
        }
    }
}

static void forget(struct object *object)
{
    living_remove(&replay.living, &object->living);
    if (object->stack)
        free(object->stack->frames);
    free(object->stack);
    free(object->slots);
    free(object);
}

void end_run_of_deaths(void)
{
    pass_stamps_on();
    for (size_t i = 0; i < dying_count; i++) {
        for (size_t slot = 0; slot < dying[i]->slot_count; slot++) {
            if (dying[i]->slots[slot])
                dying[i]->slots[slot]->referrers--;
        }
    }
    for (size_t i = 0; i < dying_count; i++) {
        struct object *object = dying[i];
        if (object->referrers > 0)
            reject(replay.trace->path, object->death_line, 9,
                   "a living object or a static field still refers to object " ID,
                   object->living.id);
        if (object->stamp != replay.now && !misplaced_line)
            misplaced_line = object->death_line;
        check_placement();
        forget(object);
    }
    dying_count = 0;
}
