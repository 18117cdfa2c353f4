/* The blocks of memory that an answer has got from the C library, and what became of each.
 *
 * A block that is given back is not really freed. It is filled with a pattern, so that a later read
 * gets nonsense and a later write leaves a trace. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "referee.h"

enum {
    BUCKETS = 65521,
    GUARD_SIZE = 16,      /* bytes after a block, which nobody may write */
    PATTERN = 0xdd,       /* fills the guard, a fresh block, and one that was given back */
    MOST_HELD = 256 << 20 /* bytes: beyond this, blocks are really freed */
};

struct block {
    struct block *next;
    const char *function;
    unsigned char *address;
    size_t size;
    bool is_released;
};

/* A spin lock works in every callback, and nothing here calls the JVM. It guards the next two. */
static atomic_flag is_locked = ATOMIC_FLAG_INIT;
static struct block *buckets[BUCKETS];
static size_t bytes_held;

static atomic_int unreleased_texts;

static void lock(void)
{
    while (atomic_flag_test_and_set(&is_locked))
        continue;
}

static void unlock(void)
{
    atomic_flag_clear(&is_locked);
}

static void report(const char *before, const char *function, const char *after)
{
    char finding[300];
    snprintf(finding, sizeof finding, "%s %s %s", before, function, after);
    referee_demand(false, finding);
}

/* The link that points to the address's block, or the NULL link at the end of its bucket. */
static struct block **find(const void *address)
{
    struct block **link = &buckets[(uintptr_t)address % BUCKETS];
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    return link;
}

static void forget(struct block **link)
{
    struct block *block = *link;
    *link = block->next;
    free(block);
}

static bool has_pattern(const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != PATTERN)
            return false;
    }
    return true;
}

static void add(const char *function, void *address, size_t size)
{
    struct block *block = address ? malloc(sizeof *block) : NULL;
    if (!block)
        return;
    lock();
    struct block **bucket = &buckets[(uintptr_t)address % BUCKETS];
    *block = (struct block){*bucket, function, address, size, false};
    *bucket = block;
    unlock();
}

/* True if the caller must really free the block. */
static bool release(void *address)
{
    lock();
    struct block **link = find(address), *block = *link;
    bool must_free = !block; /* NULL, or from a function that the referee does not watch */
    if (block && block->is_released) {
        report("Memory from", block->function, "was given back twice.");
    } else if (block && bytes_held + block->size > MOST_HELD) {
        forget(link);
        must_free = true;
    } else if (block) {
        memset(address, PATTERN, block->size);
        block->is_released = true;
        bytes_held += block->size;
    }
    unlock();
    return must_free;
}

static void inspect(const struct block *block)
{
    if (block->is_released && !has_pattern(block->address, block->size))
        report("Memory from", block->function, "was written after it had been given back.");
    if (!has_pattern(block->address + block->size, GUARD_SIZE))
        report("Memory from", block->function, "was written beyond its end.");
}

void blocks_inspect(void)
{
    lock();
    for (size_t i = 0; i < BUCKETS; i++) {
        for (const struct block *block = buckets[i]; block; block = block->next)
            inspect(block);
    }
    unlock();
    if (unreleased_texts > 0)
        report("A text from", "GetStringUTFChars", "never went to ReleaseStringUTFChars.");
}

static void *allocate(const char *function, size_t size)
{
    void *address = size < SIZE_MAX - GUARD_SIZE ? malloc(size + GUARD_SIZE) : NULL;
    if (address)
        memset(address, PATTERN, size + GUARD_SIZE);
    add(function, address, size);
    return address;
}

void *referee_malloc(size_t size)
{
    return allocate("malloc", size);
}

void *referee_calloc(size_t count, size_t size)
{
    void *address = size == 0 || count <= SIZE_MAX / size ? allocate("calloc", count * size) : NULL;
    return address ? memset(address, 0, count * size) : NULL;
}

char *referee_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = allocate("strdup", size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* The block always moves, which shows up a pointer that still leads to the old one. */
void *referee_realloc(void *address, size_t size)
{
    lock();
    const struct block *block = *find(address);
    size_t old_size = block ? block->size : 0;
    unlock();
    if (address && !block)
        return realloc(address, size);
    void *moved = allocate("realloc", size);
    if (moved && address) {
        memcpy(moved, address, old_size < size ? old_size : size);
        referee_free(address);
    }
    return moved;
}

void referee_free(void *address)
{
    if (release(address))
        free(address);
}

JNIEnv *referee_count_text(JNIEnv *jni, int change)
{
    unreleased_texts += change;
    return jni;
}
