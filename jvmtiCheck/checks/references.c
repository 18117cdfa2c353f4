/* Which blocks can the agents still reach? A block to which the process has a pointer is kept, as
 * in a cache. Any other block is lost. Every aligned word of the process's data counts as a
 * pointer. */
#include <stdlib.h>

#include "checks/checks.h"
#include "system/system.h"

enum {
    CHUNK_WORDS = 1 << 15,
    CALLBACK_STACK = 64 << 10, /* bytes: a callback's frames take no more */
    LARGEST_REGION = 1 << 30,  /* bytes: a larger region is the Java heap */
};

struct search {
    struct open_block *blocks; /* by address */
    size_t count;
    size_t *pending; /* the indexes of referenced blocks whose own words are yet to be read */
    size_t pending_count;
    uintptr_t chunk[CHUNK_WORDS];
};

static uintptr_t start_of(const struct open_block *open)
{
    return ~open->block.hidden_address;
}

static int compare_addresses(const void *a, const void *b)
{
    return AGENT_DESCENDING(start_of(b), start_of(a));
}

static int compare_with_block(const void *address, const void *block)
{
    const struct open_block *open = block;
    uintptr_t wanted = *(const uintptr_t *)address;
    return wanted < start_of(open) ? -1 : wanted - start_of(open) >= open->block.size;
}

static struct open_block *block_at(const struct search *search, uintptr_t address)
{
    if (address < start_of(search->blocks))
        return NULL; /* as for most words, which are 0 */
    return bsearch(&address, search->blocks, search->count, sizeof *search->blocks,
                   compare_with_block);
}

/* Is a pointer at this address no more than a leftover? One in the search's own copy is, and one in
 * the frames of the callback that got the block, which has returned. */
static bool is_leftover(const struct search *search, uintptr_t address, const struct block *block)
{
    return address - (uintptr_t)search->chunk < sizeof search->chunk ||
           block->visit_address - address < CALLBACK_STACK;
}

static void read_words(struct search *search, uintptr_t start, uintptr_t end, bool is_block)
{
    for (uintptr_t at = start; at < end; at += sizeof search->chunk) {
        size_t size = end - at < sizeof search->chunk ? end - at : sizeof search->chunk;
        if (!system_read_memory(at, search->chunk, size))
            continue;
        for (size_t i = 0; i < size / sizeof(uintptr_t); i++) {
            struct open_block *target = block_at(search, search->chunk[i]);
            uintptr_t address = at + i * sizeof(uintptr_t);
            /* A pointer inside a block counts only once that block is known to be referenced. */
            if (!target || target->is_referenced || is_leftover(search, address, &target->block) ||
                (!is_block && block_at(search, address)))
                continue;
            target->is_referenced = true;
            search->pending[search->pending_count++] = target - search->blocks;
        }
    }
}

static void read_region(const struct region *region, void *search)
{
    if (region->is_data && region->end - region->start <= LARGEST_REGION)
        read_words(search, region->start, region->end, false);
}

void references_mark(struct open_block *blocks, size_t count)
{
    struct search *search = agent_calloc(1, sizeof *search);
    size_t *pending = agent_calloc(count, sizeof *pending);
    if (search && pending) {
        qsort(blocks, count, sizeof *blocks, compare_addresses);
        search->blocks = blocks;
        search->count = count;
        search->pending = pending;
        system_list_regions(read_region, search);
        while (search->pending_count > 0) {
            const struct open_block *open = &blocks[pending[--search->pending_count]];
            read_words(search, start_of(open), start_of(open) + open->block.size, true);
        }
    }
    free(pending);
    free(search);
}
