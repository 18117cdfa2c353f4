/* Allocation by type and by site, and lifetimes. Needs only allocations, deaths and ticks. */
#include "summary.h"
#include "agent_os.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_names.h"
#include "etrace.h"
#include "living.h"

struct object {
    struct living living;
    uint64_t size;
    uint64_t birth[CLOCKS];
    struct group *groups[3];
};

static struct summary summary;
static struct living_table living;

static struct group *type_group(const char *type)
{
    struct group *group =
        needed(agent_table_put(&summary.types, type, strlen(type), sizeof *group));
    if (!group->name) {
        group->name = needed(strdup(type));
        group->label = needed(agent_type_name(type));
    }
    return group;
}

static char *site_label(const struct method *method, uint64_t id, const char *type)
{
    struct agent_text label = {0};
    agent_appendf(&label, "%s in %s, site %" PRIx64, type_group(type)->label, method->name, id);
    for (char *slash = needed(label.bytes); (slash = strchr(slash, '/'));)
        *slash = '.';
    return label.bytes;
}

static struct group *site_group(const struct reader *trace, const struct program *program,
                                const struct record *record)
{
    uint64_t id = record->made.site;
    bool is_initial = record->letter == 'I';
    struct group *group =
        needed(agent_table_put(&summary.sites, (uint64_t[]){id, is_initial}, 16, sizeof *group));
    if (group->name)
        return group;

    const struct site *site = program_find(&program->sites, id);
    const struct method *method = site ? program_find(&program->methods, site->method) : NULL;
    struct agent_text name = {0};
    if (id == 0)
        agent_appendf(&name, "%s", is_initial ? "(the initial heap)" : "(made by the JVM)");
    else if (method)
        agent_appendf(&name, "%s #%" PRIx64 " %s", method->name, id, record->type);
    else
        reject(trace->path, trace->line, 6, "site %" PRIx64 " is not in the names file", id);
    group->name = needed(name.bytes);
    group->label = id ? site_label(method, id, record->type) : group->name;
    return group;
}

static void plot(void)
{
    uint64_t *curve = summary.curve;
    if (summary.now[TICKS] >> summary.curve_shift == CURVE_POINTS) {
        for (size_t i = 0; i < CURVE_POINTS / 2; i++)
            curve[i] = curve[2 * i] > curve[2 * i + 1] ? curve[2 * i] : curve[2 * i + 1];
        memset(curve + CURVE_POINTS / 2, 0, sizeof summary.curve / 2);
        summary.curve_shift++;
    }
    uint64_t *point = &curve[summary.now[TICKS] >> summary.curve_shift];
    if (*point < summary.live_bytes)
        *point = summary.live_bytes;
    if (summary.peak_bytes < summary.live_bytes) {
        summary.peak_bytes = summary.live_bytes;
        memcpy(summary.peak_time, summary.now, sizeof summary.now);
    }
}

static void count_birth(const struct record *record, struct group *site)
{
    uint64_t size = record->made.size;
    summary.now[BYTES] += size;
    summary.live_bytes += size;
    struct object *object = needed(malloc(sizeof *object));
    *object = (struct object){
        .living.id = record->made.id,
        .size = size,
        .birth = {summary.now[TICKS], summary.now[BYTES]},
        .groups = {&summary.all, type_group(record->type), site},
    };
    for (int i = 0; i < 3; i++) {
        object->groups[i]->objects++;
        object->groups[i]->bytes += size;
    }
    living_add(&living, &object->living);
}

static int lifetime_class(uint64_t lifetime)
{
    int class = 0;
    for (; lifetime > 0; lifetime /= 4)
        class += 1;
    return class;
}

static void count_death(uint64_t id)
{
    struct object *object = living_find(&living, id);
    if (!object)
        return; /* whichRecs left its allocation out */
    summary.live_bytes -= object->size;
    for (int clock = 0; clock < CLOCKS; clock++)
        summary.lifetimes[clock][lifetime_class(summary.now[clock] - object->birth[clock])]++;
    for (int i = 0; i < 3; i++) {
        object->groups[i]->deaths++;
        object->groups[i]->lifetimes += (double)(summary.now[TICKS] - object->birth[TICKS]);
    }
    living_remove(&living, &object->living);
    free(object);
}

static void look_for_main(const struct program *program, uint64_t id)
{
    const struct method *method = program_find(&program->methods, id);
    if (method && strcmp(strrchr(method->name, '.'), ".main") == 0)
        summary.main = method;
}

/* The option whichRecs can leave out any kind of record, and the trace does not say so. */
static void find_gaps(void)
{
    const char **gap = summary.gaps;
    if (!summary.has_letter['M' - 'A'])
        *gap++ = "The trace has no M records, so ticks do not count method entries.";
    if (!summary.has_letter['E' - 'A'])
        *gap++ = "The trace has no E records, so ticks do not count method exits.";
    if (!summary.has_letter['D' - 'A'])
        *gap =
            "The trace has no D records, so every object counts as live, and none has a lifetime.";
}

static int most_bytes_first(const void *a, const void *b)
{
    const struct group *x = a, *y = b;
    return x->bytes != y->bytes ? AGENT_DESCENDING(x->bytes, y->bytes) : strcmp(x->name, y->name);
}

static void print_groups(const char *title, const struct agent_table *groups, size_t max_rows)
{
    size_t count = agent_table_count(groups), shown = count < max_rows ? count : max_rows;
    printf("\n%12s %10s %10s %14s  %s (%zu of %zu)\n", "Bytes", "Objects", "Died", "Mean lifetime",
           title, shown, count);
    const struct group *group = agent_table_first(groups);
    for (size_t row = 0; row < shown; row++, group = agent_table_next(group)) {
        printf("%12" PRIu64 " %10" PRIu64 " %10" PRIu64, group->bytes, group->objects,
               group->deaths);
        if (group->deaths > 0)
            printf(" %14.1f  %s\n", group->lifetimes / (double)group->deaths, group->name);
        else
            printf(" %14s  %s\n", "-", group->name);
    }
}

static void print_lifetimes(void)
{
    const uint64_t *ticks = summary.lifetimes[TICKS], *bytes = summary.lifetimes[BYTES];
    printf("\n%14s %10s %20s\n", "Lifetime below", "In ticks", "In bytes allocated");
    for (int i = 0; i < lifetime_classes(ticks) || i < lifetime_classes(bytes); i++)
        printf("%14.0f %10" PRIu64 " %20" PRIu64 "\n", lifetime_limit(i), ticks[i], bytes[i]);
}

static void save_page(const char *path, size_t max_rows)
{
    struct agent_text page = {0};
    write_page(&page, &summary, max_rows);
    needed(page.failed ? NULL : page.bytes);
    FILE *file = agent_open_file(path, "w");
    if (!file || fputs(page.bytes, file) == EOF || fclose(file) != 0)
        give_up("Cannot write %s: %s", path, strerror(errno));
    agent_text_finish(&page);
}

void summarize(struct reader *trace, struct program *program, size_t max_rows, const char *page)
{
    summary.path = trace->path;
    for (struct record record; reader_record(trace, &record); summary.records++) {
        if (record.type)
            count_birth(&record, site_group(trace, program, &record));
        else if (record.letter == 'D')
            count_death(record.numbers[0]);
        else if (record_ticks(&record))
            summary.now[TICKS]++;
        if (record.letter == 'M' && !summary.main)
            look_for_main(program, record.call.method);
        summary.has_letter[record.letter - 'A'] = true;
        plot();
    }
    find_gaps();
    agent_table_sort(&summary.types, most_bytes_first);
    agent_table_sort(&summary.sites, most_bytes_first);

    const struct group *all = &summary.all;
    printf("%" PRIu64 " records over %" PRIu64 " ticks\n", summary.records, summary.now[TICKS]);
    printf("Allocated: %" PRIu64 " objects, %" PRIu64 " bytes\n", all->objects, all->bytes);
    printf("Live at the end: %" PRIu64 " objects, %" PRIu64 " bytes\n", all->objects - all->deaths,
           summary.live_bytes);
    printf("Live at the peak: %" PRIu64 " bytes\n", summary.peak_bytes);
    for (const char **gap = summary.gaps; *gap; gap++)
        printf("%s\n", *gap);
    print_groups("Types", &summary.types, max_rows);
    print_groups("Sites", &summary.sites, max_rows);
    print_lifetimes();
    if (page)
        save_page(page, max_rows);
}
