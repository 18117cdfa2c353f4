#include "shadow.h"

#include <stdlib.h>

struct shadow *shadow_add(struct shadow_heap *heap, uint64_t id, uint32_t slot_count)
{
    if (heap->count == heap->capacity) {
        size_t capacity = 2 * heap->capacity + 1024;
        struct shadow **objects = reallocarray(heap->objects, capacity, sizeof(void *));
        if (!objects)
            return NULL;
        heap->objects = objects;
        heap->capacity = capacity;
    }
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
    /* Any other new target will get the holder's stamp, or a later one. */
    if (target && is_weak(holder, slot))
        target->stamp = now;
    holder->slots[slot] = target;
}

/* The JVM may free an object that the trace cannot let go yet: the receiver of a compiled method,
 * say. What that one reaches has to wait with it. */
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

/* Moves the objects that die to the end of the list, and returns the number of the others. */
static size_t choose_dead(struct shadow_heap *heap, struct shadow **stack)
{
    struct shadow **objects = heap->objects;
    for (size_t i = 0; i < heap->count; i++)
        objects[i]->dies = objects[i]->gone && objects[i]->holds == 0;
    for (size_t i = 0; i < heap->count; i++) {
        if (!objects[i]->dies)
            spare_targets(objects[i], stack);
    }
    size_t living = 0;
    for (size_t i = 0; i < heap->count; i++) {
        struct shadow *object = objects[i];
        if (!object->dies) {
            objects[i] = objects[living];
            objects[living++] = object;
        }
    }
    return living;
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

bool shadow_collect(struct shadow_heap *heap, uint64_t earliest,
                    const struct shadow_listener *listener)
{
    struct shadow **objects = heap->objects;
    struct shadow **stack = malloc((heap->count + 1) * sizeof(void *));
    if (!stack)
        return false;
    size_t living = choose_dead(heap, stack);

    /* From the latest stamp down, so that no object's stamp changes twice. */
    if (living < heap->count)
        qsort(objects + living, heap->count - living, sizeof(void *), latest_first);
    for (size_t i = living; i < heap->count; i++)
        pass_stamp_on(objects[i], stack);
    free(stack);

    for (size_t i = 0; i < heap->count; i++)
        clear_if_outlived(objects[i], earliest, listener);
    while (heap->count > living) {
        struct shadow *object = objects[--heap->count];
        listener->died(object, postpone(object, earliest));
        free(object);
    }
    return true;
}
