#include "shadow.h"

#include <stdlib.h>

#include "agent_log.h"

struct shadow *shadow_add(struct shadow_heap *heap, uint64_t id, uint32_t slot_count)
{
    if (heap->count == heap->capacity &&
        !agent_grow(&heap->objects, &heap->capacity, heap->count + 1, sizeof(void *)))
        return NULL;
    struct shadow *object = calloc(1, sizeof *object + slot_count * sizeof(void *));
    if (object) {
        object->id = id;
        object->slot_count = slot_count;
        heap->objects[heap->count++] = object;
    }
    return object;
}

void shadow_finish(struct shadow_heap *heap)
{
    while (heap->count > 0)
        free(heap->objects[--heap->count]);
    free(heap->objects);
    *heap = (struct shadow_heap){0};
}

static bool is_weak(const struct shadow *holder, uint32_t slot)
{
    return holder->weak && slot == 0;
}

void shadow_store(struct shadow *holder, uint32_t slot, struct shadow *target, struct stamp now)
{
    holder->stamp = now;
    if (holder->slots[slot])
        holder->slots[slot]->stamp = now;
    /* Only the new target of a weak slot needs a stamp here. The target of a strong slot will get
     * the holder's stamp, or a later one. */
    if (target && is_weak(holder, slot))
        target->stamp = now;
    holder->slots[slot] = target;
}

/* The JVM may free an object that the trace still needs, such as the receiver of a compiled method
 * that is still running. The death of every object that `root` reaches is put off along with that
 * of `root`. */
static void spare_targets(struct shadow *root, struct shadow **stack)
{
    size_t depth = 0;
    stack[depth++] = root;
    while (depth > 0) {
        struct shadow *holder = stack[--depth];
        for (uint32_t slot = 0; slot < holder->slot_count; slot++) {
            struct shadow *target = holder->slots[slot];
            if (target && target->dies && !is_weak(holder, slot)) {
                target->dies = false;
                stack[depth++] = target;
            }
        }
    }
}

/* Marks the objects that die. Lists those of them that have slots, and returns their number. */
static size_t choose_dead(struct shadow_heap *heap, struct shadow **stack, struct shadow **holders)
{
    struct shadow **objects = heap->objects;
    for (size_t i = 0; i < heap->count; i++)
        objects[i]->dies = objects[i]->gone && objects[i]->holds == 0;
    for (size_t i = 0; i < heap->count; i++) {
        if (!objects[i]->dies)
            spare_targets(objects[i], stack);
    }
    size_t count = 0;
    for (size_t i = 0; i < heap->count; i++) {
        if (objects[i]->dies && objects[i]->slot_count > 0)
            holders[count++] = objects[i];
    }
    return count;
}

static int latest_first(const void *a, const void *b)
{
    const struct shadow *x = *(struct shadow *const *)a, *y = *(struct shadow *const *)b;
    if (x->stamp.time != y->stamp.time)
        return x->stamp.time > y->stamp.time ? -1 : 1;
    return (x->id > y->id) - (x->id < y->id);
}

/* Merlin's step: what a dead object refers to was reachable for as long as that object was. A
 * survivor takes the stamp too, and passes it on when its own turn comes. It does so even through
 * a weak slot, because no record could clear that slot once its holder is forgotten. */
static void pass_stamp_on(struct shadow *root, struct shadow **stack)
{
    size_t depth = 0;
    stack[depth++] = root;
    while (depth > 0) {
        struct shadow *holder = stack[--depth];
        for (uint32_t slot = 0; slot < holder->slot_count; slot++) {
            struct shadow *target = holder->slots[slot];
            if (!target || target->stamp.time >= root->stamp.time ||
                (target->dies && is_weak(holder, slot)))
                continue;
            target->stamp = root->stamp;
            if (target->dies)
                stack[depth++] = target;
        }
    }
}

static bool postpone(struct shadow *object, uint64_t earliest)
{
    bool late = object->stamp.time < earliest;
    if (late)
        object->stamp = (struct stamp){.time = earliest};
    return late;
}

static void clear_if_outlived(struct shadow *reference, uint64_t earliest,
                              const struct shadow_listener *listener)
{
    const struct shadow *referent = reference->weak ? reference->slots[0] : NULL;
    if (!referent || !referent->dies)
        return;
    struct shadow dated = *referent;
    postpone(&dated, earliest);
    if (reference->dies && reference->stamp.time <= dated.stamp.time)
        return;
    listener->cleared(reference, &dated);
    reference->slots[0] = NULL;
    if (reference->stamp.time < dated.stamp.time)
        reference->stamp = (struct stamp){.time = dated.stamp.time};
}

/* The list stays in the order of allocation, and the dead are freed in that order. Thus a walk over
 * it goes straight through memory, which is several times as fast as at random. */
static void remove_dead(struct shadow_heap *heap, uint64_t earliest,
                        const struct shadow_listener *listener)
{
    size_t living = 0;
    for (size_t i = 0; i < heap->count; i++) {
        struct shadow *object = heap->objects[i];
        if (object->dies) {
            listener->died(object, postpone(object, earliest));
            free(object);
        } else {
            heap->objects[living++] = object;
        }
    }
    heap->count = living;
}

bool shadow_collect(struct shadow_heap *heap, uint64_t earliest,
                    const struct shadow_listener *listener)
{
    struct shadow **stack = malloc((2 * heap->count + 1) * sizeof(void *));
    if (!stack)
        return false;
    struct shadow **holders = stack + heap->count + 1;
    size_t count = choose_dead(heap, stack, holders);

    /* From the latest stamp down, so that no object's stamp changes twice. */
    qsort(holders, count, sizeof(void *), latest_first);
    for (size_t i = 0; i < count; i++)
        pass_stamp_on(holders[i], stack);

    for (size_t i = 0; i < heap->count; i++) {
        if (!heap->objects[i]->dies)
            clear_if_outlived(heap->objects[i], earliest, listener);
    }
    for (size_t i = 0; i < count; i++)
        clear_if_outlived(holders[i], earliest, listener);
    free(stack);
    remove_dead(heap, earliest, listener);
    return true;
}
