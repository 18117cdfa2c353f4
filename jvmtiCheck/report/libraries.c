/* Which libraries are checked: those that are loaded after jvmtiCheck, and pass only=.
 *
 * An earlier library may have environments that jvmtiCheck never saw. Memory from one of those
 * would look like a bad free in another, so such a library is left alone altogether. The JVM is
 * one of them: it uses JVMTI itself, for the flight recorder. */
#include <stdlib.h>

#include "report/report.h"
#include "system/system.h"

/* The code that was loaded first. Written once, before any wrapper can run. */
static struct region *earlier;
static size_t earlier_count, earlier_room;

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards the next two */
static struct agent_table seen;                    /* a bool by file name: is it checked? */
static struct agent_table wanted; /* a bool by each name of only=: has a library matched? */

static const char *file_name(const char *path)
{
    for (const char *at = path; *at; at++) {
        if (*at == '/' || *at == '\\')
            path = at + 1;
    }
    return path;
}

/* "mine", "libmine.so", "mine.dll" and "./libmine.so" all stand for the same library. */
static bool is_same_library(const char *typed, const char *file)
{
    char stems[2][256];
    const char *names[2] = {file_name(typed), file};
    for (int i = 0; i < 2; i++) {
        const char *name = names[i] + (agent_starts_with(names[i], "lib") ? 3 : 0);
        snprintf(stems[i], sizeof stems[i], "%.*s", (int)strcspn(name, "."), name);
    }
    return agent_same_word(stems[0], stems[1]) || agent_same_word(names[0], names[1]);
}

static void note_earlier(const struct region *region, void *own_base)
{
    struct library library;
    const void *start = (const void *)region->start; /* NOLINT(performance-no-int-to-ptr) */
    if (!region->is_code || !system_find_library(start, &library) ||
        !agent_grow(&earlier, &earlier_room, earlier_count + 1, sizeof *earlier))
        return;
    earlier[earlier_count++] = *region;
    bool is_agent = system_library_exports(&library, "Agent_OnLoad") ||
                    system_library_exports(&library, "Agent_OnAttach");
    if (is_agent && library.base != own_base)
        agent_warn("%s was loaded before jvmtiCheck, and is not checked", file_name(library.path));
}

void libraries_init(void)
{
    struct library own;
    if (system_find_library((const void *)libraries_init, &own))
        system_list_regions(note_earlier, (void *)own.base);
}

void libraries_choose(const char *only)
{
    char *list = only ? agent_strdup(only) : NULL;
    agent_lock(&lock);
    agent_table_finish(&wanted);
    for (char *rest = list, *name; (name = strsep(&rest, ";"));) {
        name = agent_trim(name);
        if (*name)
            agent_table_put(&wanted, name, strlen(name), sizeof(bool));
    }
    agent_unlock(&lock);
    free(list);
}

bool was_loaded_first(const void *address)
{
    for (size_t i = 0; i < earlier_count; i++) {
        if (earlier[i].start <= (uintptr_t)address && (uintptr_t)address < earlier[i].end)
            return true;
    }
    return false;
}

static bool is_wanted(const char *file)
{
    bool matches = agent_table_count(&wanted) == 0;
    for (bool *name = agent_table_first(&wanted); name; name = agent_table_next(name)) {
        if (is_same_library(agent_table_key(name), file))
            matches = *name = true;
    }
    return matches;
}

const char *library_to_check(const void *address)
{
    struct library library;
    if (was_loaded_first(address) || !system_find_library(address, &library))
        return NULL;
    const char *file = file_name(library.path);
    agent_lock(&lock);
    /* The first answer stands: a library is checked in all its environments, or in none. */
    bool *is_checked = agent_table_find(&seen, file, strlen(file));
    bool matches = is_wanted(file);
    if (!is_checked && (is_checked = agent_table_put(&seen, file, strlen(file), sizeof(bool))))
        *is_checked = matches;
    agent_unlock(&lock);
    return is_checked && *is_checked ? agent_table_key(is_checked) : NULL;
}

void libraries_write(struct agent_text *out, const char *layout)
{
    size_t count = 0;
    agent_lock(&lock);
    const char **names = agent_calloc(agent_table_count(&seen) + 1, sizeof *names);
    for (bool *checked = agent_table_first(&seen); checked; checked = agent_table_next(checked)) {
        if (names && *checked)
            names[count++] = agent_table_key(checked);
    }
    agent_unlock(&lock);
    const struct agent_cell cells[] = {AGENT_STRINGS("libraries", names, count), {0}};
    agent_write_cells(out, layout, cells);
    free(names);
}

void libraries_warn_of_unchecked(void)
{
    struct agent_text names = {0};
    agent_lock(&lock);
    for (const bool *each = agent_table_first(&seen); each; each = agent_table_next(each))
        agent_appendf(&names, " %s", (const char *)agent_table_key(each));
    if (!names.bytes)
        agent_warn("nothing was checked: no agent that was loaded after jvmtiCheck called GetEnv");
    for (const bool *name = agent_table_first(&wanted); name; name = agent_table_next(name)) {
        if (names.bytes && !*name)
            agent_warn("only=%s matches no agent. The agents are:%s",
                       (const char *)agent_table_key(name), names.bytes);
    }
    agent_unlock(&lock);
    agent_text_finish(&names);
}
