/* Merlin's death times, against reachability worked out by brute force at every tick. */
#include <stdlib.h>
#include <string.h>

#include "shadow.h"
#include "unit.h"

enum {
    HISTORIES = 300,
    TICKS = 300,
    MAX_OBJECTS = 4 * TICKS,
    SLOTS = 3,
};

/* Object 0 holds the static fields. In a slot, 0 is null. */
static struct world {
    unsigned seed;
    struct shadow_heap heap;
    size_t count;
    struct object {
        struct shadow *shadow;
        size_t slots[SLOTS];
        bool reachable;
        uint64_t last_reachable, death;
    } objects[MAX_OBJECTS + 1];
    size_t late, cleared;
} world;

static size_t pick(size_t limit)
{
    return rand_r(&world.seed) % limit;
}

static void on_cleared(const struct shadow *reference, const struct shadow *referent)
{
    world.cleared++;
}

static void on_death(struct shadow *object, bool late)
{
    world.objects[object->id].death = object->stamp.time;
    world.objects[object->id].shadow = NULL;
    world.late += late;
}

static void collect(uint64_t earliest)
{
    assert_true(
        shadow_collect(&world.heap, earliest, &(struct shadow_listener){on_cleared, on_death}));
}

static struct shadow *allocate(uint64_t time)
{
    struct shadow *shadow = shadow_add(&world.heap, world.count, SLOTS);
    shadow->stamp.time = time;
    world.objects[world.count++] =
        (struct object){.shadow = shadow, .reachable = true, .last_reachable = time};
    return shadow;
}

static void mark(size_t id)
{
    if (world.objects[id].reachable)
        return;
    world.objects[id].reachable = true;
    for (int slot = 0; slot < SLOTS; slot++)
        mark(world.objects[id].slots[slot]);
}

static size_t pick_reachable(void)
{
    size_t id;
    do
        id = pick(world.count);
    while (!world.objects[id].reachable);
    return id;
}

/* During a tick the program may touch whatever was reachable when it began, or is new. */
static void run_tick(uint64_t time)
{
    for (size_t id = 0; id < world.count; id++) {
        if (world.objects[id].reachable)
            world.objects[id].last_reachable = time;
    }
    for (size_t steps = pick(5); steps > 0; steps--) {
        size_t holder = pick_reachable(), slot = pick(SLOTS);
        size_t target = pick(2) ? allocate(time)->id : pick_reachable();
        world.objects[holder].slots[slot] = target;
        shadow_store(world.objects[holder].shadow, slot,
                     target ? world.objects[target].shadow : NULL, (struct stamp){time, 1});
    }
    for (size_t id = 0; id < world.count; id++)
        world.objects[id].reachable = false;
    mark(0);
}

/* A collector may be slow to free any object, and a frame may hold one. */
static void free_garbage(bool all)
{
    for (size_t id = 1; id < world.count; id++) {
        struct object *object = &world.objects[id];
        if (object->shadow && !object->reachable) {
            object->shadow->gone |= all || pick(4) > 0;
            object->shadow->holds = !all && pick(10) == 0;
        }
    }
    collect(0);
}

static void test_random_histories(void **state)
{
    size_t deaths = 0;
    for (unsigned seed = 1; seed <= HISTORIES; seed++) {
        world = (struct world){.seed = seed};
        allocate(0);
        size_t period = 1 + pick(TICKS);
        for (uint64_t time = 1; time <= TICKS; time++) {
            run_tick(time);
            if (time % period == 0)
                free_garbage(false);
        }
        free_garbage(true);
        for (size_t id = 1; id < world.count; id++) {
            const struct object *object = &world.objects[id];
            if (object->death != (object->reachable ? 0 : object->last_reachable))
                fail_msg("seed %u: object %zu has the wrong time of death", seed, id);
            deaths += !object->reachable;
        }
        shadow_finish(&world.heap);
    }
    assert_true(deaths > 100 * (size_t)HISTORIES);
}

/* A weak reference and its referent, last used at these times, are both freed. */
static void free_weak_pair(uint64_t reference_time, uint64_t referent_time, uint64_t earliest)
{
    world = (struct world){0};
    struct shadow *reference = allocate(1), *referent = allocate(1);
    reference->weak = reference->gone = referent->gone = true;
    shadow_store(reference, 0, referent, (struct stamp){2, 1});
    reference->stamp.time = reference_time;
    referent->stamp.time = referent_time;
    collect(earliest);
    shadow_finish(&world.heap);
}

static void test_a_weak_slot_is_cleared_only_if_it_outlives_its_target(void **state)
{
    free_weak_pair(9, 5, 0);
    assert_int_equal(world.objects[1].death, 5);
    assert_int_equal(world.cleared, 1);
    free_weak_pair(5, 9, 0);
    assert_int_equal(world.cleared, 0);
}

static void test_late_deaths_move_to_the_earliest_time(void **state)
{
    free_weak_pair(9, 5, 7);
    assert_int_equal(world.objects[1].death, 7);
    assert_int_equal(world.late, 1);
}

static void test_times_have_64_bits(void **state)
{
    free_weak_pair(UINT64_C(1) << 40, 5, 0);
    assert_int_equal(world.objects[0].death, UINT64_C(1) << 40);
    assert_int_equal(world.cleared, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_histories),
        cmocka_unit_test(test_a_weak_slot_is_cleared_only_if_it_outlives_its_target),
        cmocka_unit_test(test_late_deaths_move_to_the_earliest_time),
        cmocka_unit_test(test_times_have_64_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
