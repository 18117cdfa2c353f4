/* The blocks of memory that JVMTI has allocated for the agents, from the call to Deallocate. */
#include <stdlib.h>

#include "checks/checks.h"

enum {
    /* The callers are noted for a site's first calls, and then now and again. */
    FIRST_CALLS = 64,
    SAMPLE_PERIOD = 997,
    /* A small block is not really freed until so many others have been. Until then no new block
     * can get its address, so a second Deallocate is known for what it is. */
    RESTING_BLOCKS = 1024,
    LARGEST_RESTING = 16384,
    FILLER = '#', /* what the agent reads from a block that it has deallocated */
};

static const struct rule freed_twice = {
    .kind = "bad-free",
    .text = "Memory goes to Deallocate once.",
    .mend = "Remove one of the two calls, or set the pointer to NULL after the first.",
};
static const struct rule not_allocated = {
    .kind = "bad-free",
    .text = "Deallocate takes only what Allocate or another JVMTI function has returned.",
    .mend = "Memory from malloc must go to free. A callback's arguments belong to the JVM, and a "
            "pointer into the middle of a block is not the block.",
};
static const struct rule went_to_free = {
    .kind = "bad-free",
    .text = "Memory from JVMTI must go back through Deallocate.",
    .mend = "Call Deallocate in place of free or delete.",
};
static const struct rule written_later = {
    .kind = "bad-free",
    .text = "Memory must not be used after it has gone to Deallocate.",
    .mend = "Deallocate the memory after its last use, or keep a copy.",
};
static const struct rule given_to_jvm = {
    .kind = "bad-free",
    .text = "The new class data must come from Allocate, because the JVM deallocates it.",
    .mend = "Get the buffer from Allocate, and do not deallocate it.",
};

/* Its holder never calls the JVM. It guards the next five. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table sites;  /* by function and place */
static struct agent_table blocks; /* by hidden address */
static struct resting_block {
    struct block *block;
    struct place freed_at;
} resting[RESTING_BLOCKS];
static size_t next_resting;
static bool has_missed_a_block; /* for lack of memory: so an unknown block may be a good one */

static unsigned char *address_of(const struct block *block)
{
    return (unsigned char *)~block->hidden_address; /* NOLINT(performance-no-int-to-ptr) */
}

static struct block *find(const void *address)
{
    uintptr_t hidden = ~(uintptr_t)address;
    return agent_table_find(&blocks, &hidden, sizeof hidden);
}

static void forget(struct block *block)
{
    free(block->callers);
    agent_table_remove(&blocks, block);
}

static struct site *site_of(struct call *call, struct place place)
{
    const void *key[] = {call->function, place_identity(&place)};
    struct site *site = agent_table_put(&sites, key, sizeof key, sizeof *site);
    if (site && !site->function)
        *site = (struct site){.function = call->function, .place = place};
    if (site && call->number == 0)
        call->number = ++site->calls;
    return site;
}

/* The JVM has returned the address of a block that never went to Deallocate. */
static void report_reuse(const struct block *block)
{
    const char *name = block->site->function->name;
    block->site->goes_to_free = true;
    finding(&went_to_free, name, block->callers ? *block->callers : block->site->place,
            "The result \"%s\" of %s was freed, but not by Deallocate.", block->part, name);
}

void blocks_add(struct call *call, const char *part, const void *address, size_t size)
{
    if (!address)
        return;
    bool is_first_of_call = call->number == 0;
    uintptr_t hidden = ~(uintptr_t)address;
    const struct place place = place_of(call);
    agent_lock(&lock);
    struct site *site = site_of(call, place);
    struct block *block =
        site ? agent_table_put(&blocks, &hidden, sizeof hidden, sizeof *block) : NULL;
    has_missed_a_block |= !block;
    if (block && block->site) {
        report_reuse(block);
        free(block->callers);
    }
    if (block) {
        const struct thread *thread = call->thread;
        *block =
            (struct block){.hidden_address = hidden,
                           .size = size > 0 ? size : 1, /* an empty array may still be a block */
                           .site = site,
                           .part = part,
                           .call = call->number,
                           .thread = thread,
                           .visit = thread->running_visit,
                           .visit_address = (uintptr_t)thread->visit};
        bool is_sample = call->number <= FIRST_CALLS || call->number % SAMPLE_PERIOD == 0;
        if (is_first_of_call && is_sample && (block->callers = agent_calloc(1, sizeof place))) {
            *block->callers = place;
            place_add_callers(block->callers);
        }
    }
    agent_unlock(&lock);
}

void blocks_add_text(struct call *call, const char *part, const char *text)
{
    blocks_add(call, part, text, text ? strlen(text) + 1 : 0);
}

/* A resting block holds the filler, unless the agent has written to the block. */
static void check_filler(const struct block *block)
{
    unsigned char *bytes = address_of(block);
    size_t size = block->size - 1;
    if (size == 0 || (bytes[0] == FILLER && memcmp(bytes, bytes + 1, size - 1) == 0))
        return;
    memset(bytes, FILLER, size);
    finding(&written_later, "Deallocate", *block->freed_at,
            "The result \"%s\" of %s was written to after this Deallocate.", block->part,
            block->site->function->name);
}

/* Returns the address that must really be freed now, or NULL. */
static unsigned char *put_to_rest(struct block *block, unsigned char *address, struct place place)
{
    if (block->size > LARGEST_RESTING) {
        forget(block);
        return address;
    }
    memset(address, FILLER, block->size - 1); /* a string keeps its end */
    struct resting_block *slot = &resting[next_resting++ % RESTING_BLOCKS];
    unsigned char *oldest = slot->block ? address_of(slot->block) : NULL;
    if (slot->block) {
        check_filler(slot->block);
        forget(slot->block);
    }
    *slot = (struct resting_block){block, place};
    block->freed_at = &slot->freed_at;
    return oldest;
}

static void report_bad_free(const struct call *call, const struct block *block)
{
    const char *name = call->function->name;
    if (!block) {
        finding(&not_allocated, name, place_of(call),
                "Deallocate was given memory that JVMTI did not allocate, or that was deallocated "
                "long before. The call was refused.");
        return;
    }
    const struct place place = place_of(call);
    bool is_elsewhere = place_identity(block->freed_at) != place_identity(&place);
    char *first = is_elsewhere ? place_for_finding(&freed_twice, call, block->freed_at) : NULL;
    finding(&freed_twice, name, place,
            "The result \"%s\" of %s was deallocated twice, first in %s. The second call was "
            "refused.",
            block->part, block->site->function->name, first ? first : "the same line");
    free(first);
}

jvmtiError checked_Deallocate(struct call *call, unsigned char *address)
{
    if (!address)
        return (*call->jvm)->Deallocate(call->jvm, NULL);
    agent_lock(&lock);
    struct block *block = find(address);
    bool is_bad = block ? block->freed_at != NULL : !has_missed_a_block;
    if (is_bad)
        report_bad_free(call, block);
    else if (block)
        address = put_to_rest(block, address, place_of(call));
    agent_unlock(&lock);
    if (is_bad)
        refuse(call, JVMTI_ERROR_ILLEGAL_ARGUMENT);
    return is_bad ? call->error : (*call->jvm)->Deallocate(call->jvm, address);
}

void blocks_trace(struct trace *trace, const char *name, const void *address)
{
    char words[200] = "";
    agent_lock(&lock);
    const struct block *block = find(address);
    if (block)
        snprintf(words, sizeof words, "%s from %s", block->part, block->site->function->name);
    agent_unlock(&lock);
    if (*words)
        trace_words(trace, name, words);
    else
        trace_pointer(trace, name, address);
}

void blocks_give_to_jvm(const struct visit *visit, unsigned char **address, jint size)
{
    if (!*address)
        return;
    agent_lock(&lock);
    struct block *block = find(*address);
    bool is_freed = block && block->freed_at;
    bool is_good = block ? !is_freed : has_missed_a_block;
    if (block && is_good)
        forget(block);
    agent_unlock(&lock);
    if (is_good)
        return;
    finding(&given_to_jvm, visit->name, place_in_visit(visit, NULL),
            "The callback for %s returned memory that %s.", visit->name,
            is_freed ? "it has deallocated. The class stays as it was"
                     : "is not from Allocate. The JVM was given a copy");
    unsigned char *copy = NULL;
    if (!is_freed && AGENT_OK((*own_env)->Allocate(own_env, size, &copy)) && copy)
        memcpy(copy, *address, size);
    *address = copy;
}

struct open_block *blocks_list_open(size_t *count)
{
    *count = 0;
    agent_lock(&lock);
    struct open_block *open = agent_calloc(agent_table_count(&blocks) + 1, sizeof *open);
    for (const struct block *block = agent_table_first(&blocks); open && block;
         block = agent_table_next(block)) {
        /* A callback that is still running may yet deallocate its blocks. */
        bool is_in_use = block->visit && block->visit == block->thread->running_visit;
        if (block->freed_at)
            check_filler(block);
        else if (!is_in_use && !block->site->goes_to_free)
            open[(*count)++] = (struct open_block){
                .block = *block, .place = block->callers ? *block->callers : block->site->place};
    }
    agent_unlock(&lock);
    return open;
}

void blocks_note_lost(const struct open_block *open, size_t count)
{
    agent_lock(&lock);
    for (const struct open_block *copy = open; copy < open + count; copy++) {
        struct block *block = find(address_of(&copy->block));
        if (block && block->site == copy->block.site && block->call == copy->block.call)
            block->is_lost = !copy->is_referenced;
    }
    agent_unlock(&lock);
}
