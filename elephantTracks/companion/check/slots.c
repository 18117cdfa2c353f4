#include "replay.h"

static struct agent_table statics;

static bool has_field(const struct type *type, const struct field *field)
{
    for (const struct class *class = type->class; class; class = class->namesake) {
        for (const struct class *above = class; above; above = above->super) {
            if (above == field->owner)
                return true;
        }
    }
    return false;
}

static struct object **slot_at(struct object *holder, uint64_t index)
{
    holder->slots = reach(holder->slots, &holder->slot_count, index, sizeof(void *));
    return &holder->slots[index];
}

static struct object **element_slot(struct object *array, uint64_t index)
{
    const char *descriptor = agent_table_key(array->type);
    REQUIRE(descriptor[1] == 'L' || descriptor[1] == '[', 7, "the array holds no references");
    REQUIRE(index < array->length && index <= INT32_MAX, 7,
            "index " ID " is not below the array's length", index);
    return slot_at(array, index);
}

static struct object **field_slot(struct object *holder, uint64_t id, struct object *target)
{
    const struct field *field = program_find(&replay.program->fields, id);
    REQUIRE(field, 6, "field " ID " is not in the names file", id);
    REQUIRE(field->is_reference, 7, "field " ID " holds no reference", id);
    REQUIRE(field->is_static == !holder, 7, "field " ID " is %s", id,
            holder ? "static, but has an object" : "not static, but has no object");
    if (!holder)
        return needed(agent_table_put(&statics, &id, sizeof id, sizeof(void *)));

    REQUIRE(has_field(holder->type, field), 7, "the object's class has no field " ID, id);
    if (field->is_referent && target)
        target->stamp = replay.now;
    uint64_t index = field->slot;
    for (const struct class *above = field->owner->super; above; above = above->super)
        index += above->references;
    return slot_at(holder, index);
}

void check_store(const struct record *record)
{
    REQUIRE(record->count == 5, 1, "U has no field column: trace with showFields=T:whichRecs=-RC");
    struct object *old = stamped(record->store.old), *holder = stamped(record->store.holder);
    struct object *target = named(record->store.target);
    stamped(record->store.thread);
    bool is_array = holder && *(const char *)agent_table_key(holder->type) == '[';
    struct object **slot = is_array ? element_slot(holder, record->store.field)
                                    : field_slot(holder, record->store.field, target);
    REQUIRE(*slot == old, 8, "the slot holds " ID ", not " ID, *slot ? (*slot)->living.id : 0,
            record->store.old);
    *slot = target;
    if (old)
        old->referrers--;
    if (target)
        target->referrers++;
}
