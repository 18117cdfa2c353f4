#include "replay.h"

enum {
    IDS_PER_PAGE = 1 << 15
};

struct replay replay;
static struct agent_table pages;

/* The byte that holds the bit which tells whether an id was ever allocated. */
static uint8_t *history(uint64_t id)
{
    uint64_t number = id / IDS_PER_PAGE;
    uint8_t *page = needed(agent_table_put(&pages, &number, sizeof number, IDS_PER_PAGE / 8));
    return &page[id % IDS_PER_PAGE / 8];
}

bool was_allocated(uint64_t id)
{
    return *history(id) >> id % 8 & 1;
}

void note_allocated(uint64_t id)
{
    *history(id) |= 1 << id % 8;
}

struct object *named(uint64_t id)
{
    struct object *object = id ? living_find(&replay.living, id) : NULL;
    if (id && !object) {
        REQUIRE(was_allocated(id), 2, "object " ID " has not been allocated", id);
        REQUIRE(false, 3, "object " ID " is named after its death", id);
    }
    return object;
}

struct object *stamped(uint64_t id)
{
    struct object *object = named(id);
    if (object)
        object->stamp = replay.now;
    return object;
}

struct frame *top_frame(const struct object *thread)
{
    const struct stack *stack = thread ? thread->stack : NULL;
    return stack && stack->depth > 0 ? &stack->frames[stack->depth - 1] : NULL;
}
