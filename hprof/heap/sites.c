#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "output/output.h"
#include "output/threads.h"
#include "output/traces.h"
#include "sites.h"

/* The tracker's sites that print the same, added up. */
struct site_row {
    struct trace *trace;
    const char *type;
    struct agent_amount live, allocated;
    struct agent_amount cleared; /* allocated before the last heap_sites_clear */
    struct agent_amount drawn;   /* with delta: allocated as of the last profile */
    int64_t written;             /* objects allocated as of the last table */
    bool shown;
};

/* Only dumps touch these. */
static struct agent_table rows;  /* by trace and type */
static struct agent_text row_of; /* an array of struct site_row *, by the tracker's site number */

static int32_t current_thread(JNIEnv *jni)
{
    jthread thread = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &thread);
    uint32_t serial = thread ? thread_meet(jni, thread).serial : UNKNOWN_THREAD;
    (*jni)->DeleteLocalRef(jni, thread);
    return (int32_t)serial;
}

static struct allocation_options tracking_options(void)
{
    return (struct allocation_options){settings.depth, .always_probe = settings.probes,
                                       .dormant = settings.dormant,
                                       .thread_number = settings.thread ? current_thread : NULL};
}

bool heap_sites_prepare(JavaVM *vm)
{
    static bool is_set_up;
    struct allocation_options wanted = tracking_options();
    is_set_up = is_set_up || allocations_setup(vm, &wanted);
    return is_set_up;
}

bool heap_sites_start(JNIEnv *jni)
{
    struct allocation_options wanted = tracking_options();
    return allocations_start(jni, &wanted);
}

void heap_sites_stop(JNIEnv *jni)
{
    allocations_stop(jni);
    agent_table_finish(&rows);
    agent_text_finish(&row_of);
}

void heap_sites_track(bool on)
{
    if (settings.track)
        allocations_pause(!on);
    else if (on)
        agent_warn("allocations can be tracked only if the agent starts with heap=");
}

static struct site_row *row_for(const struct allocation_site *site)
{
    while (!row_of.failed && row_of.size / sizeof(void *) <= site->number)
        agent_append(&row_of, &(void *){NULL}, sizeof(void *));
    if (row_of.failed)
        return NULL;
    struct site_row **known = (struct site_row **)row_of.bytes + site->number;
    if (*known)
        return *known;
    struct trace *trace = trace_of(site->frames, site->depth, site->thread);
    struct agent_text key = {0};
    agent_append(&key, &trace, sizeof(void *));
    agent_append(&key, site->type, strlen(site->type));
    *known = key.failed ? NULL : agent_table_put(&rows, key.bytes, key.size, sizeof **known);
    agent_text_finish(&key);
    if (*known) {
        (*known)->trace = trace;
        (*known)->type = site->type;
    }
    return *known;
}

uint32_t heap_sites_trace(const struct allocation_site *site)
{
    const struct site_row *row = row_for(site);
    return row ? trace_serial(row->trace) : 0;
}

/* Brings the rows up to date, and returns their sum. */
static struct site_row take_census(JNIEnv *jni, bool collected)
{
    for (struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        row->live = (struct agent_amount){0};
        row->allocated = (struct agent_amount){-row->cleared.objects, -row->cleared.bytes};
    }
    size_t count = 0;
    const struct allocation_site **sites =
        settings.track ? allocations_census(jni, collected, &count) : NULL;
    for (size_t i = 0; sites && i < count; i++) {
        struct site_row *row = row_for(sites[i]);
        if (row) {
            agent_amount_add(&row->live, sites[i]->live);
            agent_amount_add(&row->allocated, sites[i]->allocated);
        }
    }
    free(sites);
    struct site_row totals = {0};
    for (struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        if (row->allocated.objects < 0) /* objects of no known site count only while they live */
            row->allocated = (struct agent_amount){0};
        agent_amount_add(&totals.live, row->live);
        agent_amount_add(&totals.allocated, row->allocated);
    }
    return totals;
}

void heap_sites_clear(JNIEnv *jni, bool collected)
{
    take_census(jni, collected);
    for (struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        agent_amount_add(&row->cleared, row->allocated);
        row->written = 0;
    }
}

static int by_allocated(const void *a, const void *b)
{
    const struct site_row *one = a, *other = b;
    return AGENT_DESCENDING(one->allocated.bytes, other->allocated.bytes);
}

static int by_live(const void *a, const void *b)
{
    const struct site_row *one = a, *other = b;
    int order = AGENT_DESCENDING(one->live.bytes, other->live.bytes);
    return order ? order : by_allocated(a, b);
}

static double share_of(const struct site_row *row, const struct site_row *totals, unsigned flags)
{
    int64_t part = flags & SITES_BY_ALLOCATED ? row->allocated.bytes : row->live.bytes;
    int64_t whole = flags & SITES_BY_ALLOCATED ? totals->allocated.bytes : totals->live.bytes;
    return whole ? (double)part / (double)whole : 0;
}

static void write_text(const struct site_row *totals, unsigned flags)
{
    agent_line(output, "SITES BEGIN (ordered by %s bytes) %s",
               flags & SITES_BY_ALLOCATED ? "allocated" : "live", output_date());
    agent_line(output, "          percent          live          alloc'ed  stack class");
    agent_line(output, " rank   self  accum     bytes objs     bytes  objs trace name");
    unsigned place = 0;
    double sum = 0;
    for (const struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        char *name = row->shown ? agent_type_name(row->type) : NULL;
        if (!name)
            continue;
        double share = 100 * share_of(row, totals, flags);
        sum += share;
        agent_line(output,
                   "%5u %5.2f%% %5.2f%% %9" PRId64 " %4" PRId64 " %9" PRId64 " %5" PRId64 " %5u %s",
                   ++place, share, sum, row->live.bytes, row->live.objects, row->allocated.bytes,
                   row->allocated.objects, trace_serial(row->trace), name);
        free(name);
        output_spill();
    }
    agent_line(output, "SITES END");
}

static void put_totals(const struct site_row *totals)
{
    PUT_U4(output, saturated(totals->live.bytes), saturated(totals->live.objects));
    put(output, 8, totals->allocated.bytes);
    put(output, 8, totals->allocated.objects);
}

static uint32_t class_serial(const struct site_row *row)
{
    char *name = agent_type_name(row->type);
    uint32_t serial = output_class(name ? name : row->type);
    free(name);
    return serial;
}

static void write_binary(const struct site_row *totals, unsigned flags, float cutoff)
{
    struct agent_text body = {0}; /* apart, as the records of its classes have to come first */
    uint32_t count = 0;
    for (const struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        if (!row->shown)
            continue;
        put(&body, 1, row->type[0] == '[' ? value_type(row->type[1]) : 0);
        PUT_U4(&body, class_serial(row), trace_serial(row->trace), saturated(row->live.bytes),
               saturated(row->live.objects), saturated(row->allocated.bytes),
               saturated(row->allocated.objects));
        count++;
    }
    output->failed |= body.failed;
    put_record(output, RECORD_SITES, 34 + body.size);
    put(output, 2, flags);
    put_array(output, sizeof cutoff, &cutoff, 1);
    put_totals(totals);
    PUT_U4(output, count);
    output_bytes(body.bytes, body.size);
    agent_text_finish(&body);
}

void heap_sites_write(JNIEnv *jni, unsigned flags, double cutoff, bool collected)
{
    struct site_row totals = take_census(jni, collected);
    agent_table_sort(&rows, flags & SITES_BY_ALLOCATED ? by_allocated : by_live);
    for (struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        row->shown = (row->live.objects || row->allocated.objects) &&
                     share_of(row, &totals, flags) >= cutoff &&
                     (!(flags & SITES_CHANGED) || row->allocated.objects != row->written);
        row->written = row->allocated.objects;
        if (row->shown)
            trace_serial(row->trace);
    }
    traces_write_pending();
    if (settings.binary)
        write_binary(&totals, flags, (float)cutoff);
    else
        write_text(&totals, flags);
}

void heap_sites_write_summary(JNIEnv *jni, bool collected)
{
    struct site_row totals = take_census(jni, collected);
    if (settings.binary) {
        put_record(output, RECORD_HEAP_SUMMARY, 24);
        put_totals(&totals);
    }
}

/* A total can shrink: objects of no known site count only while they live. */
static int64_t gain(int64_t total, int64_t before)
{
    return total > before ? total - before : 0;
}

void heap_sites_draw(JNIEnv *jni, struct agent_profile *profile)
{
    take_census(jni, agent_collected());
    for (struct site_row *row = agent_table_first(&rows); row; row = agent_table_next(row)) {
        char *name = agent_type_name(row->type);
        int64_t values[] = {gain(row->allocated.objects, row->drawn.objects),
                            gain(row->allocated.bytes, row->drawn.bytes), row->live.objects,
                            row->live.bytes};
        if (agent_is_delta())
            row->drawn = row->allocated;
        trace_draw(profile, row->trace, name, values);
        free(name);
    }
}
