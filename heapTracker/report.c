#include <stdio.h>
#include <stdlib.h>

#include "heapTracker.h"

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

static void write_amounts(struct agent_text *out, const char *layout,
                          const struct allocation_site *site, const struct view *view)
{
    const struct agent_cell cells[] = {
        AGENT_IF(view->live, AGENT_NUMBER("live_bytes", site->live.bytes)),
        AGENT_IF(view->live, AGENT_NUMBER("live_objects", site->live.objects)),
        AGENT_NUMBER("allocated_bytes", site->allocated.bytes),
        AGENT_NUMBER("allocated_objects", site->allocated.objects),
        AGENT_IF(view->diff, AGENT_NUMBER("bytes_growth", site->growth.bytes)),
        AGENT_IF(view->diff, AGENT_NUMBER("objects_growth", site->growth.objects)),
        AGENT_STRING("#flavor", flavors[site->flavor]),
        AGENT_FLAG("#diff", view->diff),
        AGENT_FLAG("#allocated", view->allocated),
        AGENT_STRING("#type", view->types ? site->type : NULL),
        {0},
    };
    agent_write_cells(out, layout, cells);
}

/* In text a stack is on its row's line, as in the JDK's demo. */
static void write_stack(struct agent_text *out, const struct allocation_site *site)
{
    struct agent_text stack = {0};
    for (size_t i = 0; i < site->depth; i++) {
        const struct agent_frame *frame = &site->frames[i];
        agent_appendf(&stack, "%s%s.%s@%d[%s:%d]", i == 0 ? "" : ",",
                      frame->method->class_signature, frame->method->name, (int)frame->bci,
                      frame->method->source ? frame->method->source : "UnknownFile",
                      (int)frame->line);
    }
    out->failed |= stack.failed;
    const struct agent_cell cells[] = {
        AGENT_FRAMES(site->frames, site->depth),
        AGENT_STRING("#frames", stack.bytes),
        AGENT_NUMBER("#depth", site->depth),
        {0},
    };
    agent_write_cells(
        out, site->depth ? " stack=({#frames}) nframes={#depth}\n" : " stack=<empty>\n", cells);
    agent_text_finish(&stack);
}

static void write_row(struct agent_text *out, size_t place, const struct allocation_site *site,
                      const struct view *view)
{
    const char *with_live =
        "{live_bytes:7} bytes {allocated_objects:5} objects {live_objects:5} live {#flavor}"
        "[{#diff} growth={bytes_growth:+}][{#allocated} allocated={allocated_bytes}]"
        "[ type={#type}]";
    const char *without_live =
        "{allocated_bytes:7} bytes {allocated_objects:5} objects allocated {#flavor}"
        "[ type={#type}]";
    const struct agent_cell cells[] = {
        AGENT_CLASS(site->type),
        AGENT_STRING("flavor", flavors[site->flavor]),
        AGENT_NUMBER("#place", place),
        {0},
    };
    agent_begin_row(out, NULL);
    agent_write_cells(out, "{#place:2}: ", cells);
    write_amounts(out, view->live ? with_live : without_live, site, view);
    write_stack(out, site);
    agent_end(out);
}

static void write_sites(struct agent_text *out, const struct allocation_site **sites, size_t count,
                        const struct view *view)
{
    struct allocation_site total = {0}, folded[sizeof flavors / sizeof *flavors] = {{0}};
    for (size_t i = 0; i < count; i++)
        add_site(&total, sites[i]);
    count = rank(sites, count, view, agent_format() == AGENT_TEXT && !view->types ? folded : NULL);

    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(view->cause)),
        AGENT_FLAG("estimated", view->interval),
        AGENT_FLAG("biased", view->biased),
        AGENT_NUMBER("sample", view->interval),
        AGENT_IF(view->note, AGENT_STRING("note", view->note)),
        AGENT_IF(view->tells_missed, view->missed < 0 ? AGENT_STRING("unseen_bytes", NULL)
                                                      : AGENT_NUMBER("unseen_bytes", view->missed)),
        AGENT_FLAG("#has_count", view->tells_missed && view->missed >= 0),
        AGENT_FLAG("#has_no_count", view->tells_missed && view->missed < 0),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out,
                      "Dumping heap trace information\n"
                      "[Estimates, from one sample in {sample} bytes\n]"
                      "[{biased}Note: " BIAS "\n][Note: {note}\n]"
                      "[{#has_count}Not seen: {unseen_bytes} bytes, by the JVM's own count\n]"
                      "[{#has_no_count}Not seen: unknown, as the JVM's own count cannot be read\n]",
                      cells);
    write_amounts(out, NULL, &total, view);
    agent_begin_list(out, "sites");
    for (size_t i = 0; i < count; i++)
        write_row(out, i + 1, sites[i], view);
    agent_end(out);
    agent_end(out);
}

/* Every site, whatever maxDump says. A flavor that stands in for callers is drawn as one. */
static void draw_sites(struct agent_text *out, const struct allocation_site **sites, size_t count,
                       const struct view *view)
{
    const char *subject = view->diff        ? "Growth in live bytes"
                          : view->allocated ? "Allocated bytes"
                                            : "Live bytes";
    char title[160];
    snprintf(title, sizeof title, "%s%s%s", subject, view->interval ? ", estimated" : "",
             view->biased ? " (" BIAS ")" : "");
    /* The first NULL ends the list. */
    const struct agent_measure measures[] = {{"alloc_objects", AGENT_SAMPLES},
                                             {"alloc_space", AGENT_BYTES},
                                             {view->live ? "inuse_objects" : NULL, AGENT_SAMPLES},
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
        .accrues = view->allocated,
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

void write_report(struct agent_text *out, const struct allocation_site **sites, size_t count,
                  const struct view *view)
{
    struct allocation_site *copies = agent_is_delta() ? agent_calloc(count, sizeof *copies) : NULL;
    out->failed |= agent_is_delta() && !copies;
    /* With delta, the sites become copies with only what was allocated since the last report. */
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = *sites[i];
        copies[i].allocated = copies[i].recent;
        sites[i] = &copies[i];
    }
    if (agent_format() & AGENT_PROFILES)
        draw_sites(out, sites, count, view);
    else
        write_sites(out, sites, count, view);
    free(copies);
}
