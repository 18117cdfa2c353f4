#include "pending.h"

enum {
    BATCH = 128,     /* so many entries are folded at a time */
    MOST_FOLDED = 8, /* into at most so many */
    NEIGHBOURS = 4
};

size_t pending_height(struct pending *pending)
{
    return pending->floor = pending->height;
}

void pending_go_back(struct pending *pending, size_t height)
{
    while (pending->height > height) {
        const struct entry *stale = &pending->entries[--pending->height];
        struct waiting *waiting = &pending->waiting[stale->type];
        pending->is_unsure |= stale->count > 0 && waiting->is_mixed;
        waiting->count -= stale->count;
    }
    if (pending->floor > pending->height)
        pending->floor = pending->height;
}

/* An array or a list of millions would need as many entries, but they are of few groups. Folds the
 * entries above the floor into one for each group. */
static void fold(struct pending *pending)
{
    struct entry folded[MOST_FOLDED];
    size_t count = 0;
    for (size_t i = pending->floor; i < pending->height; i++) {
        const struct entry *entry = &pending->entries[i];
        size_t k = 0;
        while (k < count && folded[k].group != entry->group)
            k++;
        if (k == MOST_FOLDED) {
            pending_height(pending);
            return;
        }
        if (k == count)
            folded[count++] = (struct entry){entry->type, entry->group, .is_joined = k > 0};
        folded[k].count += entry->count;
        folded[k].bytes += entry->bytes;
    }
    for (size_t k = 0; k < count; k++)
        pending->entries[pending->floor + k] = folded[k];
    pending->height = pending->floor + count;
    pending_height(pending);
}

bool pending_push(struct pending *pending, uint32_t type, uint32_t group, jlong size)
{
    if (pending->height - pending->floor >= BATCH)
        fold(pending);
    if (pending->height == pending->room &&
        !agent_grow(&pending->entries, &pending->room, pending->height + 1, sizeof(struct entry)))
        return false;
    struct waiting *waiting = &pending->waiting[type];
    *waiting = (struct waiting){waiting->count + 1, size, !pending_fits(pending, type, size)};
    pending->entries[pending->height++] = (struct entry){type, group, 1, .bytes = size};
    return true;
}

static bool matches(const struct entry *entry, uint32_t type)
{
    return entry->type == type && entry->count > 0;
}

/* An object's key and value may both be Strings. If the value has been visited already, then its
 * stale entry matches the visit of the key. A group that has had its share gives way. */
static uint32_t likely_group(const struct pending *pending, const struct group *groups, size_t at)
{
    const struct entry *match = &pending->entries[at];
    if (groups[match->group].visited.objects <= groups[match->group].expected)
        return match->group;
    for (size_t i = at; i-- > 0 && at - i <= NEIGHBOURS;) {
        const struct entry *other = &pending->entries[i];
        const struct group *group = &groups[other->group];
        if (matches(other, match->type) && group->visited.objects < group->expected)
            return other->group;
    }
    return match->group;
}

bool pending_pop(struct pending *pending, const struct group *groups, uint32_t type,
                 uint32_t *group, jlong *size)
{
    if (pending->waiting[type].count == 0)
        return false;
    size_t at = pending->height - 1;
    while (!matches(&pending->entries[at], type))
        at--;
    struct entry *entry = &pending->entries[at];
    *group = likely_group(pending, groups, at);
    *size = entry->count == 1 ? entry->bytes : entry->bytes / entry->count;
    entry->bytes -= *size;
    entry->count--;
    pending->waiting[type].count--;

    size_t end = at + 1; /* of the entries that may still be visited */
    while (end < pending->height && pending->entries[end].is_joined)
        end++;
    pending_go_back(pending, end == at + 1 && entry->count == 0 ? at : end);
    return true;
}
