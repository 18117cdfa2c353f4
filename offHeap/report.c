/* One line of a program is often reached by many stacks, and a row for each stack would cut a large
 * leak into small pieces. So text and JSON have a row for each site: the blocks of one sort from
 * one line of the program. A site's parts are its stacks. The older blocks of one sort are a site
 * too, and its parts are their sizes. */
#include <stdlib.h>

#include "callers.h"
#include "ledger.h"
#include "report.h"

#define AMOUNT "{bytes} bytes[ ({#caveat})][ in {count}]"
#define GROWTH "[{#diff}{bytes_growth:+} bytes, to ]"

enum {
    MOST_PARTS = 3 /* that a site shows */
};

/* Has no padding, since it is a table's key. */
struct place {
    const char *sort; /* as in "direct buffers" */
    const struct agent_method *method;
    int32_t line, is_older;
};

struct site {
    struct balance sum; /* its account is that of the largest part */
    const struct balance *largest[MOST_PARTS];
    int64_t parts;
};

static bool sorts_by_growth; /* for the comparisons: reports are made one at a time */

static int64_t growth_of(const struct balance *balance)
{
    return balance->now.bytes - balance->before.bytes;
}

static int64_t weight_of(const struct balance *balance)
{
    return sorts_by_growth ? growth_of(balance) : balance->now.bytes;
}

static int by_weight(const void *left, const void *right)
{
    const struct balance *a = left, *b = right; /* a site begins with its sum */
    int order = AGENT_DESCENDING(weight_of(a), weight_of(b));
    return order ? order : AGENT_DESCENDING(a->now.bytes, b->now.bytes);
}

static void add_balance(struct balance *sum, const struct balance *more)
{
    agent_amount_add(&sum->now, more->now);
    agent_amount_add(&sum->before, more->before);
}

static double megabytes(int64_t bytes)
{
    return (double)bytes / 1e6;
}

/* The cells that every row has. */
static void write_amount(struct agent_text *out, const char *layout, const struct balance *balance,
                         enum kind kind, const struct view *view)
{
    const struct agent_cell cells[] = {
        AGENT_NUMBER("count", balance->now.objects),
        AGENT_NUMBER("bytes", balance->now.bytes),
        AGENT_IF(view->diff,
                 AGENT_NUMBER("count_growth", balance->now.objects - balance->before.objects)),
        AGENT_IF(view->diff, AGENT_NUMBER("bytes_growth", growth_of(balance))),
        AGENT_FLAG("estimated", kinds[kind].caveat),
        AGENT_STRING("#caveat", kinds[kind].caveat),
        AGENT_REAL("#mb", megabytes(balance->now.bytes)),
        AGENT_FLAG("#diff", view->diff),
        {0},
    };
    agent_write_cells(out, layout, cells);
}

/* The totals of the kinds, and beside them the part of the segments that the JDK's pool has too. */
struct totals {
    struct balance of_kind[KINDS];
    struct agent_amount segments_in_pool;
    int64_t bytes;
};

static struct totals totals_of(const struct agent_table *reading)
{
    struct totals totals = {0};
    for (struct balance *each = agent_table_first(reading); each; each = agent_table_next(each)) {
        add_balance(&totals.of_kind[sources[each->source].kind], each);
        totals.bytes += each->now.bytes;
        if (each->source == SEGMENT_IN_POOL)
            agent_amount_add(&totals.segments_in_pool, each->now);
    }
    return totals;
}

static void write_kinds(struct agent_text *out, const struct totals *totals,
                        const struct view *view)
{
    agent_write_cells(out,
                      view->diff ? "     Count         Bytes        MB        Growth  Kind\n"
                                 : "     Count         Bytes        MB  Kind\n",
                      NULL);
    agent_begin_list(out, "kinds");
    for (int kind = 0; kind < KINDS; kind++) {
        const struct agent_amount *in_pool = &totals->segments_in_pool;
        const struct agent_cell cells[] = {
            AGENT_STRING("kind", kinds[kind].name),
            AGENT_STRING("#caveat", kinds[kind].caveat),
            AGENT_IF(kind == KIND_SEGMENT, AGENT_NUMBER("count_in_direct_pool", in_pool->objects)),
            AGENT_IF(kind == KIND_SEGMENT, AGENT_NUMBER("bytes_in_direct_pool", in_pool->bytes)),
            {0},
        };
        agent_begin_row(out, NULL);
        write_amount(out, "{count:10} {bytes:13} {#mb:9.1}[{#diff} {bytes_growth:+13}]",
                     &totals->of_kind[kind], kind, view);
        agent_write_cells(out,
                          "  {kind}[ ({#caveat})]"
                          "[ ({bytes_in_direct_pool} bytes also count in the JVM's direct pool)]\n",
                          cells);
        agent_end(out);
    }
    agent_end(out);
}

/* The reading is sorted, so each site meets its largest parts first. */
static void gather_sites(struct agent_table *sites, const struct agent_table *reading)
{
    for (struct balance *each = agent_table_first(reading); each; each = agent_table_next(each)) {
        if (!agent_frames_pass(each->account->frames, each->account->depth))
            continue;
        const struct agent_frame *line = programs_line(each->account);
        enum source source = each->source == SEGMENT_IN_POOL ? SEGMENT : each->source;
        struct place place = {sources[source].many, line ? line->method : NULL,
                              line ? line->line : 0, each->is_older};
        struct site *site = agent_table_put(sites, &place, sizeof place, sizeof *site);
        if (!site)
            continue;
        if (site->sum.account)
            add_balance(&site->sum, each);
        else
            site->sum = *each;
        if (weight_of(each) != 0 && site->parts++ < MOST_PARTS)
            site->largest[site->parts - 1] = each;
    }
    agent_table_sort(sites, by_weight);
}

static void write_part(struct agent_text *out, const struct site *site, const struct balance *part,
                       const struct view *view)
{
    const struct agent_cell cells[] = {
        AGENT_IF(part->size, AGENT_NUMBER("size", part->size)),
        AGENT_IF(!part->is_older, AGENT_STACK(part->account)),
        {0},
    };
    bool is_shown = site->parts > 1;
    agent_begin_row(out, NULL);
    write_amount(out, is_shown ? "    " GROWTH "{bytes} bytes[ in {count}]" : NULL, part,
                 sources[part->source].kind, view);
    if (!part->is_older)
        agent_write_cells(out, is_shown ? " by this stack:\n{stack}" : "{stack}", cells);
    else if (part->size)
        agent_write_cells(out, is_shown ? ", of {size} bytes each\n" : NULL, cells);
    else
        agent_write_cells(out, is_shown ? ", of other sizes\n" : NULL, cells);
    agent_end(out);
}

static void write_site(struct agent_text *out, const struct site *site, int64_t rank,
                       const struct view *view)
{
    const struct source_facts *source = &sources[site->sum.source];
    const struct agent_frame *line = programs_line(site->sum.account);
    struct agent_text at = {0};
    if (line)
        agent_appendf(&at, "%s.%s(%s:%d)", line->method->class_name, line->method->name,
                      line->method->source ? line->method->source : "UnknownFile", (int)line->line);
    out->failed |= at.failed;
    int64_t shown = site->parts < MOST_PARTS ? site->parts : MOST_PARTS;
    bool has_one_size = site->parts == 1 && site->largest[0]->now.bytes == site->sum.now.bytes;
    const struct agent_cell cells[] = {
        AGENT_STRING("kind", kinds[source->kind].name),
        AGENT_STRING("what", source->many),
        AGENT_IF(!site->sum.is_older, AGENT_STRING("at", at.bytes)),
        AGENT_NUMBER("parts_left_out", site->parts - shown),
        AGENT_STRING("#what", site->sum.now.objects == 1 ? source->one : source->many),
        AGENT_FLAG("#uncounted", site->sum.now.objects == 0),
        AGENT_NUMBER("#size", has_one_size ? site->largest[0]->size : 0),
        {0},
    };
    const struct agent_cell rest[] = {AGENT_NUMBER("#more", site->parts - shown), {0}};

    agent_begin_row(out, NULL);
    agent_write_cells(out, "{#rank:2}: ", (struct agent_cell[]){AGENT_NUMBER("#rank", rank), {0}});
    write_amount(out, GROWTH AMOUNT, &site->sum, source->kind, view);
    agent_write_cells(out, "[{#uncounted} in] {#what}[ of {#size} bytes each][, from {at}]\n",
                      cells);
    agent_begin_list(out, "parts");
    for (int64_t i = 0; i < shown; i++)
        write_part(out, site, site->largest[i], view);
    agent_end(out);
    agent_write_cells(out,
                      site->sum.is_older ? "[    Further sizes: {#more}\n]"
                                         : "[    Further stacks: {#more}\n]",
                      rest);
    agent_end(out);
    agent_text_finish(&at);
}

static void write_sites(struct agent_text *out, const struct agent_table *sites, bool older,
                        const struct view *view)
{
    int64_t rank = 0;
    agent_write_cells(out,
                      older ? "\nFrom before the agent started, and so with no stack:\n"
                            : "\nBy the line that allocated them:\n",
                      NULL);
    agent_begin_list(out, older ? "older" : "sites");
    for (struct site *site = agent_table_first(sites); site; site = agent_table_next(site)) {
        bool is_wanted = site->sum.is_older == older && weight_of(&site->sum) != 0;
        if (is_wanted && (++rank <= view->max_sites || older))
            write_site(out, site, rank, view);
    }
    agent_end(out);
    const struct agent_cell cells[] = {
        AGENT_FLAG("#none", rank == 0),
        AGENT_IF(!older, AGENT_NUMBER("sites_left_out",
                                      rank > view->max_sites ? rank - view->max_sites : 0)),
        {0},
    };
    agent_write_cells(out, "[{#none}    none\n][Further lines, beyond max=: {sites_left_out}\n]",
                      cells);
}

/* A line of the table of resident memory. What is not known is left out. */
static void write_area(struct agent_text *out, const char *field, int64_t bytes, const char *text)
{
    const struct agent_cell cells[] = {
        AGENT_NUMBER(field, bytes),
        AGENT_REAL("#mb", megabytes(bytes)),
        AGENT_STRING("#text", text),
        {0},
    };
    if (bytes != 0)
        agent_write_cells(out, "{#mb:10.1} MB  {#text}\n", cells);
}

static void write_heap(struct agent_text *out, const struct process *process)
{
    const struct agent_cell cells[] = {
        AGENT_NUMBER("heap_bytes", process->heap_committed),
        AGENT_NUMBER("heap_used_bytes", process->heap_used),
        AGENT_IF(!process->is_heap_a_file,
                 AGENT_NUMBER("heap_resident_bytes", process->heap_touched)),
        AGENT_REAL("#committed", megabytes(process->heap_committed)),
        AGENT_REAL("#used", megabytes(process->heap_used)),
        AGENT_REAL("#touched", megabytes(process->heap_touched)),
        {0},
    };
    agent_write_cells(out,
                      process->is_heap_a_file ? "                 Java heap, among the mapped files"
                                              : "{#touched:10.1} MB    Java heap, estimated",
                      cells);
    if (agent_format() == AGENT_TEXT)
        agent_write_cells(out, ": {#committed:.1} MB are committed, {#used:.1} MB in use\n", cells);
}

/* The system tells how much is resident, but the JVM only how much it has taken, and a page that
 * was never touched is not resident. So the rest is an estimate, and can be negative. Mappings are
 * among the resident files, and threads' stacks are mostly untouched, so neither is subtracted. */
static void write_process(struct agent_text *out, const struct process *process,
                          const struct totals *totals)
{
    int64_t allocated = totals->bytes - totals->of_kind[KIND_MAPPED].now.bytes -
                        totals->of_kind[KIND_THREAD].now.bytes;
    int64_t explained = (process->is_heap_a_file ? 0 : process->heap_touched) + process->metaspace +
                        process->code_cache + allocated + process->resident.in_files;
    int64_t rest = process->resident.bytes ? process->resident.bytes - explained : 0;

    agent_write_cells(out, "\nThe whole process:\n", NULL);
    agent_begin_row(out, "process");
    write_area(out, "resident_bytes", process->resident.bytes, "resident");
    write_heap(out, process);
    write_area(out, "metaspace_bytes", process->metaspace, "  metaspace, committed");
    write_area(out, "code_cache_bytes", process->code_cache, "  compiled code, committed");
    write_area(out, "allocated_bytes", allocated, "  direct, segment, unsafe and zip, as above");
    write_area(out, "file_bytes", process->resident.in_files,
               "  mapped files and libraries, as far as they are resident");
    write_area(out, "unexplained_bytes", rest,
               rest > 0
                   ? "  unexplained, estimated: stacks, the JVM's other memory, native libraries"
                   : "  unexplained: some of the above was never touched, and is not resident");
    if (process->metaspace == 0)
        agent_write_cells(out, "The JVM did not tell of its metaspace and compiled code.\n", NULL);
    agent_end(out);
}

/* A profile has every stack, whatever max= says. */
static void draw(struct agent_text *out, const struct agent_table *reading, bool diff)
{
    const struct agent_measure measures[] = {{"inuse_objects", AGENT_SAMPLES},
                                             {"inuse_space", AGENT_BYTES},
                                             {diff ? "growth_space" : NULL, AGENT_BYTES},
                                             {0}};
    struct agent_profile profile = {
        .title = diff ? "Growth outside the heap (zip is estimated, thread is reserved)"
                      : "Live bytes outside the heap (zip is estimated, thread is reserved)",
        .unit = AGENT_BYTES,
        .lines = true,
        .measures = measures,
        .drawn = diff ? 2 : 1,
        .tag = "kind",
    };
    for (struct balance *each = agent_table_first(reading); each; each = agent_table_next(each))
        agent_draw_stack(&profile, each->is_older ? "[before the agent started]" : NULL,
                         each->account, kinds[sources[each->source].kind].name,
                         (int64_t[]){each->now.objects, each->now.bytes, growth_of(each)});
    agent_write_profile(out, &profile);
}

void write_report(struct agent_text *out, struct agent_table *reading,
                  const struct process *process, const struct view *view)
{
    if (agent_format() & AGENT_PROFILES) {
        draw(out, reading, view->diff);
        return;
    }
    struct agent_table sites = {0};
    struct totals totals = totals_of(reading);
    sorts_by_growth = view->diff;
    agent_table_sort(reading, by_weight);
    gather_sites(&sites, reading);

    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(view->cause)),
        AGENT_FLAG("collected", agent_collected()),
        AGENT_NUMBER("bytes", totals.bytes),
        AGENT_NUMBER("missing_probes", view->missing_probes),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out,
                      "Outside the heap: {bytes} bytes\n"
                      "[Not seen: {missing_probes} classes or methods could take no probes\n]",
                      cells);
    write_kinds(out, &totals, view);
    write_sites(out, &sites, false, view);
    write_sites(out, &sites, true, view);
    write_process(out, process, &totals);
    agent_end(out);
    agent_table_finish(&sites);
}
