#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "report.h"

static const char *const flavors[] = {
    [ALLOCATION_BYTECODE] = "",         [ALLOCATION_VM] = "VM_OBJECT",
    [ALLOCATION_OVERFLOW] = "overflow", [ALLOCATION_EARLY] = "before VM_INIT",
    [ALLOCATION_UNKNOWN] = "unknown",
};

static int64_t weight_of(const struct allocation_site *site, const struct view *view)
{
    return view->diff        ? site->growth.bytes
           : view->allocated ? site->allocated.bytes
                             : site->live.bytes;
}

static const struct view *sorting; /* for by_weight: reports are made one at a time */

static int by_weight(const void *left, const void *right)
{
    const struct allocation_site *a = *(const struct allocation_site *const *)left;
    const struct allocation_site *b = *(const struct allocation_site *const *)right;
    int order = AGENT_DESCENDING(weight_of(a, sorting), weight_of(b, sorting));
    if (!order)
        order = AGENT_DESCENDING(a->allocated.bytes, b->allocated.bytes);
    return order ? order : AGENT_DESCENDING(b->number, a->number);
}

static void add_site(struct allocation_site *sum, const struct allocation_site *site)
{
    agent_amount_add(&sum->allocated, site->allocated);
    agent_amount_add(&sum->live, site->live);
    agent_amount_add(&sum->growth, site->growth);
}

/* Leaves the sites that are worth a row in the array, ranked, and returns their number. Given
 * `folded`, an array by flavor, those without a stack become one row for each flavor. */
static size_t rank(const struct allocation_site **sites, size_t count, const struct view *view,
                   struct allocation_site *folded)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct allocation_site *site = sites[i];
        if (site->growth.bytes == 0 && (view->diff || site->allocated.objects == 0))
            continue;
        if (!folded || site->depth > 0) {
            sites[kept++] = site;
            continue;
        }
        struct allocation_site *sum = &folded[site->flavor];
        if (!sum->type) {
            *sum = *site;
            sites[kept++] = sum;
        } else {
            add_site(sum, site);
        }
    }
    sorting = view;
    qsort(sites, kept, sizeof(struct allocation_site *), by_weight);
    return (int64_t)kept < view->max_sites ? kept : (size_t)view->max_sites;
}

static void write_row(struct agent_text *out, size_t place, const struct allocation_site *site,
                      const struct view *view)
{
    struct agent_text row = {0};
    agent_appendf(&row, "%2zu: %7" PRId64 " bytes %5" PRId64 " objects %5" PRId64 " live %s", place,
                  site->live.bytes, site->allocated.objects, site->live.objects,
                  flavors[site->flavor]);
    if (view->diff)
        agent_appendf(&row, " growth=%+" PRId64, site->growth.bytes);
    if (view->allocated)
        agent_appendf(&row, " allocated=%" PRId64, site->allocated.bytes);
    if (view->types)
        agent_appendf(&row, " type=%s", site->type);
    for (size_t i = 0; i < site->depth; i++) {
        const struct agent_frame *frame = &site->frames[i];
        agent_appendf(&row, "%s%s.%s@%d[%s:%d]", i == 0 ? " stack=(" : ",",
                      frame->method->class_signature, frame->method->name, (int)frame->bci,
                      frame->method->source ? frame->method->source : "UnknownFile",
                      (int)frame->line);
    }
    if (site->depth > 0)
        agent_appendf(&row, ") nframes=%zu", site->depth);
    else
        agent_appendf(&row, " stack=<empty>");
    if (row.failed)
        out->failed = true;
    else
        agent_line(out, "%s", row.bytes);
    agent_text_finish(&row);
}

static void write_text(struct agent_text *out, const struct allocation_site **sites, size_t count,
                       const struct view *view)
{
    struct allocation_site folded[sizeof flavors / sizeof *flavors] = {{0}};
    count = rank(sites, count, view, view->types ? NULL : folded);
    agent_line(out, "Dumping heap trace information");
    if (view->interval)
        agent_line(out, "Estimates, from one sample in %" PRId64 " bytes", view->interval);
    if (view->biased)
        agent_line(out, "Note: %s", BIAS);
    if (view->note)
        agent_line(out, "Note: %s", view->note);
    for (size_t i = 0; i < count; i++)
        write_row(out, i + 1, sites[i], view);
}

static void write_amounts(struct agent_text *out, const struct allocation_site *site,
                          const struct view *view)
{
    agent_json_number(out, "live_bytes", site->live.bytes);
    agent_json_number(out, "live_objects", site->live.objects);
    agent_json_number(out, "allocated_bytes", site->allocated.bytes);
    agent_json_number(out, "allocated_objects", site->allocated.objects);
    if (view->diff) {
        agent_json_number(out, "bytes_growth", site->growth.bytes);
        agent_json_number(out, "objects_growth", site->growth.objects);
    }
}

static void write_json(struct agent_text *out, const struct allocation_site **sites, size_t count,
                       const struct view *view)
{
    struct allocation_site total = {0};
    for (size_t i = 0; i < count; i++)
        add_site(&total, sites[i]);
    count = rank(sites, count, view, NULL);

    agent_json_begin(out, "report");
    agent_json_text(out, "cause", agent_cause_name(view->cause));
    agent_json_bool(out, "estimated", view->interval > 0);
    agent_json_bool(out, "biased", view->biased);
    agent_json_number(out, "sample", view->interval);
    if (view->note)
        agent_json_text(out, "note", view->note);
    write_amounts(out, &total, view);
    agent_json_open(out, "sites", '[');
    for (size_t i = 0; i < count; i++) {
        agent_json_open(out, NULL, '{');
        agent_json_class(out, sites[i]->type);
        agent_json_text(out, "flavor", flavors[sites[i]->flavor]);
        write_amounts(out, sites[i], view);
        agent_json_frames(out, "stack", sites[i]->frames, sites[i]->depth);
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
    agent_json_end(out);
}

/* Every site, whatever maxDump says. A flavor that stands in for callers is drawn as one. */
static void write_stacks(struct agent_text *out, const struct allocation_site **sites, size_t count,
                         const struct view *view)
{
    const char *subject = view->diff        ? "Growth in live bytes"
                          : view->allocated ? "Allocated bytes"
                                            : "Live bytes";
    char title[160];
    snprintf(title, sizeof title, "%s%s%s", subject, view->interval ? ", estimated" : "",
             view->biased ? " (" BIAS ")" : "");
    const struct agent_measure measures[] = {{"alloc_objects", AGENT_SAMPLES},
                                             {"alloc_space", AGENT_BYTES},
                                             {"inuse_objects", AGENT_SAMPLES},
                                             {"inuse_space", AGENT_BYTES},
                                             {view->diff ? "growth_space" : NULL, AGENT_BYTES},
                                             {0}};
    struct agent_profile profile = {
        .title = title,
        .unit = AGENT_BYTES,
        .lines = true,
        .measures = measures,
        .drawn = view->diff        ? 4
                 : view->allocated ? 1
                                   : 3,
    };
    for (size_t i = 0; i < count; i++) {
        const struct allocation_site *site = sites[i];
        bool is_whole = site->depth > 0 && site->flavor != ALLOCATION_OVERFLOW;
        char *type = agent_type_name(site->type);
        int64_t values[] = {site->allocated.objects, site->allocated.bytes, site->live.objects,
                            site->live.bytes, site->growth.bytes};
        agent_profile_add_values(&profile, is_whole ? NULL : flavors[site->flavor], site->frames,
                                 site->depth, type, values);
        free(type);
    }
    agent_write_profile(out, &profile);
}

/* Makes the sites copies that have only what was allocated since the previous report. */
static void take_recent(const struct allocation_site **sites, size_t count,
                        struct allocation_site *copies)
{
    for (size_t i = 0; i < count; i++) {
        copies[i] = *sites[i];
        copies[i].allocated = copies[i].recent;
        sites[i] = &copies[i];
    }
}

void write_report(struct agent_text *out, const struct allocation_site **sites, size_t count,
                  const struct view *view)
{
    struct allocation_site *copies = agent_is_delta() ? agent_calloc(count, sizeof *copies) : NULL;
    out->failed |= agent_is_delta() && !copies;
    if (copies)
        take_recent(sites, count, copies);
    if (agent_format() == AGENT_TEXT)
        write_text(out, sites, count, view);
    else if (agent_format() == AGENT_JSON)
        write_json(out, sites, count, view);
    else
        write_stacks(out, sites, count, view);
    free(copies);
}
