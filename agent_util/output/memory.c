/* What must work when native memory has run out: allocation, and the first word of each fault. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/internal.h"

const char *agent_name = "agent";
const char *agent_error_prefix = "";
static _Atomic(const void *) said[256];
static atomic_bool is_full;

bool agent_first_time(const void *key)
{
    for (size_t i = 0; i < sizeof said / sizeof *said; i++) {
        const void *there = NULL;
        if (atomic_compare_exchange_strong(&said[i], &there, key))
            return true;
        if (there == key)
            return false;
    }
    if (!atomic_exchange(&is_full, true)) {
        char line[256];
        snprintf(line, sizeof line,
                 "%.64s: there have been %zu kinds of error: further ones are not shown\n",
                 agent_name, sizeof said / sizeof *said);
        agent_show(AGENT_STDERR, line, strlen(line));
    }
    return false;
}

void agent_forget_messages(void)
{
    for (size_t i = 0; i < sizeof said / sizeof *said; i++)
        said[i] = NULL;
    is_full = false;
}

/* Not by way of agent_fail, which needs memory in which to clean its line. */
void agent_out_of_memory(void)
{
    if (!agent_first_time(__func__))
        return;
    char line[256];
    snprintf(line, sizeof line, "%.64sERROR: Out of native memory: some data is lost [%.64s]\n",
             agent_error_prefix, agent_name);
    agent_show(AGENT_STDERR, line, strlen(line));
    agent_terminal_fail();
}

void *agent_calloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        agent_out_of_memory();
    return memory;
}

char *agent_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = agent_calloc(1, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool agent_grow(void *array, size_t *capacity, size_t count, size_t item_size)
{
    if (count <= *capacity)
        return true;
    void *items;
    size_t larger = count > 2 * *capacity ? count + 7 : 2 * *capacity;
    memcpy(&items, array, sizeof items);
    items = larger <= SIZE_MAX / item_size ? realloc(items, larger * item_size) : NULL;
    if (!items) {
        agent_out_of_memory();
        return false;
    }
    memcpy(array, &items, sizeof items);
    *capacity = larger;
    return true;
}
