#include <stdlib.h>
#include <string.h>

#include "replay.h"

enum {
    ALIGNMENT = 8,
};

static struct agent_table types;

static struct type *type_of(const char *descriptor)
{
    struct type *type =
        needed(agent_table_put(&types, descriptor, strlen(descriptor), sizeof *type));
    if (type->extent_count == 0) {
        type->class = program_class_of(replay.program, descriptor);
        type->varies = (type->class && type->class->namesake) ||
                       strcmp(descriptor, "Ljava/lang/Class;") == 0 ||
                       strcmp(descriptor, "Ljdk/internal/vm/StackChunk;") == 0;
    }
    return type;
}

static void check_size(struct type *type, struct extent extent)
{
    REQUIRE(extent.size > 0 && extent.size % ALIGNMENT == 0, 4,
            "the size is not a positive multiple of %d", ALIGNMENT);
    size_t low = 0, count = type->extent_count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (type->extents[middle].length < extent.length)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && type->extents[low].length == extent.length) {
        REQUIRE(type->varies || type->extents[low].size == extent.size, 4,
                "an earlier object of this type and length has the size " ID,
                type->extents[low].size);
        return;
    }
    REQUIRE((low == 0 || type->extents[low - 1].size <= extent.size) &&
                (low == count || extent.size <= type->extents[low].size),
            4, "of two arrays of this type, the longer is the smaller");
    type->extents = reach(type->extents, &type->extent_capacity, count, sizeof extent);
    memmove(type->extents + low + 1, type->extents + low, (count - low) * sizeof extent);
    type->extents[low] = extent;
    type->extent_count++;
}

static void check_site(const struct record *record, const struct object *thread)
{
    uint64_t id = record->made.site;
    if (record->letter != 'N' && record->letter != 'A') {
        REQUIRE(id == 0, 6, "%c has a site", record->letter);
        return;
    }
    const struct site *site = program_find(&replay.program->sites, id);
    const struct frame *frame = top_frame(thread);
    REQUIRE(site, 6, "site " ID " is not in the names file", id);
    REQUIRE(!frame || frame->method == site->method, 6,
            "site " ID " is not in the thread's top method", id);
    REQUIRE((record->letter == 'A') == (site->dimensions > 0) && site_makes(site, record->type), 6,
            "site " ID " does not allocate this type", id);
}

void check_allocation(const struct record *record)
{
    uint64_t id = record->made.id;
    REQUIRE(id != 0, 2, "0 is null, and cannot be allocated");
    REQUIRE(!was_allocated(id), 2, "object " ID " is allocated twice", id);
    REQUIRE(record->letter != 'I' || !replay.has_begun, 4, "I follows a record of another kind");
    const struct object *thread = stamped(record->made.thread);
    struct type *type = type_of(record->type);
    check_size(type, (struct extent){record->made.length, record->made.size});
    check_site(record, thread);

    struct object *object = needed(malloc(sizeof *object));
    *object = (struct object){{.id = id}, type, record->made.length, .stamp = replay.now};
    living_add(&replay.living, &object->living);
    note_allocated(id);
    replay.objects++;
}
