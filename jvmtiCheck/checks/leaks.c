/* Leaks. A site leaks if it has left blocks from several calls, and the agent has lost its pointer
 * to some of them. Anything less is only advice: what is got once costs the same however long the
 * program runs, and a cache must last until the exit. */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/checks.h"

#define RULE "What a function returns as newly allocated must go to Deallocate, each string too."

static const struct rule leak = {
    .kind = "leak",
    .text = RULE,
    .mend = "Deallocate each result on every path, and never with free. Pass NULL for an optional "
            "result that you do not need.",
};
static const struct rule kept = {
    .kind = "leak",
    .text = RULE,
    .mend = "Nothing, if the agent keeps the memory until the exit. If not, give it to Deallocate, "
            "and never to free.",
    .is_advice = true,
};

enum {
    MOST_PARTS = 6
};

struct totals {
    int64_t calls, lost_calls, bytes;
    struct place place;
    const char *parts[MOST_PARTS];
};

static int compare_calls(const void *left, const void *right)
{
    const struct block *a = left, *b = right;
    if (a->site != b->site)
        return AGENT_DESCENDING((uintptr_t)b->site, (uintptr_t)a->site);
    return a->call != b->call ? AGENT_DESCENDING(b->call, a->call) : strcmp(a->part, b->part);
}

static void add_part(struct totals *totals, const char *part)
{
    int i = 0;
    while (i < MOST_PARTS - 1 && totals->parts[i] && strcmp(totals->parts[i], part) != 0)
        i++;
    totals->parts[i] = part;
}

/* Adds up the blocks of one site, which come in the order of their calls. */
static struct totals add_up(const struct open_block *blocks, size_t count)
{
    struct totals totals = {.place = blocks->block.site->place};
    int64_t last_call = 0, last_lost_call = 0;
    for (const struct open_block *open = blocks; open < blocks + count; open++) {
        const struct block *block = &open->block;
        totals.calls += block->call != last_call;
        last_call = block->call;
        if (block->is_lost && block->call != last_lost_call) {
            totals.lost_calls++;
            last_lost_call = block->call;
        }
        totals.bytes += (int64_t)block->size;
        add_part(&totals, block->part);
        if (block->callers && (block->is_lost || !totals.place.frames[1]))
            totals.place = open->place;
    }
    return totals;
}

static void report_totals(const struct rule *rule, const char *name, const struct totals *totals,
                          const char *remark)
{
    struct agent_text parts = {0};
    for (int i = 0; i < MOST_PARTS && totals->parts[i]; i++)
        agent_appendf(&parts, "%s\"%s\"", i > 0 ? " and " : "", totals->parts[i]);
    finding_for_report(rule, name, totals->place, totals->calls,
                       "The result%s %s of %s never went to Deallocate: %" PRId64
                       " bytes, from %" PRId64 " call%s.%s",
                       totals->parts[1] ? "s" : "", parts.failed ? "" : parts.bytes, name,
                       totals->bytes, totals->calls, totals->calls > 1 ? "s" : "", remark);
    agent_text_finish(&parts);
}

static void check_site(const struct open_block *blocks, size_t count)
{
    const struct totals totals = add_up(blocks, count);
    /* One lost block among many is something that was got once, through a helper function. */
    bool is_leak = totals.lost_calls > 1 || (totals.lost_calls == 1 && totals.calls == 2);
    char remark[120] = "";
    if (is_leak && 2 * totals.lost_calls < totals.calls)
        snprintf(remark, sizeof remark,
                 " The memory of at least %" PRId64 " calls is lost. The rest may be in use.",
                 totals.lost_calls);
    else if (!is_leak && totals.calls > 1)
        snprintf(remark, sizeof remark, " The process still has pointers to that memory.");
    report_totals(is_leak ? &leak : &kept, blocks->block.site->function->name, &totals, remark);
}

/* In the order of their sites and calls. The caller frees the array. */
static struct open_block *list_blocks(size_t *count)
{
    struct open_block *blocks = blocks_list_open(count);
    if (blocks)
        qsort(blocks, *count, sizeof *blocks, compare_calls);
    return blocks;
}

void leaks_search(void)
{
    size_t count;
    struct open_block *blocks = list_blocks(&count);
    bool is_repeated = false;
    for (size_t i = 1; i < count; i++) {
        const struct block *block = &blocks[i].block, *before = &blocks[i - 1].block;
        is_repeated |= block->site == before->site && block->call != before->call;
    }
    if (is_repeated) { /* the search takes a while, so most agents are spared it */
        references_mark(blocks, count);
        blocks_note_lost(blocks, count);
    }
    free(blocks);
}

void leaks_check(void)
{
    size_t count;
    struct open_block *blocks = list_blocks(&count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && blocks[end].block.site == blocks[first].block.site)
            end++;
        check_site(&blocks[first], end - first);
    }
    free(blocks);
}
