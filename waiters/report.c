#include <inttypes.h>
#include <stdlib.h>

#include "report.h"

bool view_is_profile(void)
{
    return agent_format() & (AGENT_COLLAPSED | AGENT_HTML);
}

bool view_has_stacks(const struct view *view)
{
    return view->top || view_is_profile();
}

bool view_has_lines(const struct view *view)
{
    return !view->quiet && !view_is_profile();
}

void write_thread(struct agent_text *out, const char *name, int64_t waits, int64_t contends,
                  bool alive)
{
    if (agent_format() == AGENT_TEXT) {
        agent_line(out, "Thread %s summary: %" PRId64 " waits plus %" PRId64 " contended",
                   name && *name ? name : "(unnamed)", waits, contends);
        return;
    }
    agent_json_begin(out, "thread");
    agent_json_text(out, "name", name);
    agent_json_bool(out, "alive", alive);
    agent_json_number(out, "waits", waits);
    agent_json_number(out, "contends", contends);
    agent_json_end(out);
}

static void write_fields(struct agent_text *out, const struct row *row)
{
    agent_json_text(out, "class", row->signature);
    agent_json_number(out, "freed", row->freed);
    agent_json_number(out, "contends", row->contends);
    agent_json_number(out, "waits", row->waits);
    agent_json_number(out, "timeouts", row->timeouts);
    agent_json_number(out, "blocked_ns", row->blocked);
    agent_json_number(out, "longest_ns", row->longest);
    agent_json_number(out, "blocked_now", row->blocked_now);
}

void write_monitor(struct agent_text *out, const struct row *row)
{
    if (agent_format() == AGENT_TEXT) {
        agent_line(out,
                   "Monitor %s summary: %" PRId64 " contends, %" PRId64 " waits, %" PRId64
                   " timeouts",
                   row->signature, row->contends, row->waits, row->timeouts);
        return;
    }
    agent_json_begin(out, "monitor");
    write_fields(out, row);
    agent_json_end(out);
}

static void write_text_rank(struct agent_text *out, size_t rank, const struct row *row)
{
    agent_appendf(out, "%2zu: %10.3f ms %8" PRId64 " contends, longest %.3f ms, ", rank,
                  (double)row->blocked / 1e6, row->contends, (double)row->longest / 1e6);
    agent_append_name(out, row->signature, "");
    if (row->freed)
        agent_appendf(out, " (%" PRId64 " freed)", row->freed);
    if (row->blocked_now)
        agent_appendf(out, " (%" PRId64 " blocked now)", row->blocked_now);
    agent_append(out, "\n", 1);
    for (size_t i = 0; row->site && i < row->site->count; i++) {
        const struct agent_frame *frame = &row->site->frames[i];
        const struct agent_method *method = frame->method;
        agent_line(out, "      at %s.%s(%s:%d)", method->class_name, method->name,
                   method->source ? method->source : "UnknownFile", (int)frame->line);
    }
    if (row->site && row->site->remark)
        agent_line(out, "      %s", row->site->remark);
}

static void write_json_rank(struct agent_text *out, const struct row *row)
{
    const struct site *site = row->site;
    agent_json_open(out, NULL, '{');
    write_fields(out, row);
    agent_json_frames(out, "stack", site ? site->frames : NULL, site ? site->count : 0);
    agent_json_text(out, "remark", site ? site->remark : NULL);
    agent_json_close(out, '}');
}

static int by_time_blocked(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = AGENT_DESCENDING(a->blocked, b->blocked);
    return order ? order : AGENT_DESCENDING(a->contends, b->contends);
}

void write_ranking(struct agent_text *out, const struct view *view, struct row *rows, size_t count,
                   enum agent_cause cause)
{
    qsort(rows, count, sizeof *rows, by_time_blocked);
    size_t shown = 0;
    while (shown < count && (int64_t)shown < view->top && rows[shown].contends)
        shown++;
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "report");
        agent_json_text(out, "cause", agent_cause_name(cause));
        agent_json_open(out, "top", '[');
        for (size_t i = 0; i < shown; i++)
            write_json_rank(out, &rows[i]);
        agent_json_close(out, ']');
        agent_json_end(out);
    } else if (view->top) {
        agent_line(out, "Monitors by time blocked:%s", shown ? "" : " none was contended");
        for (size_t i = 0; i < shown; i++)
            write_text_rank(out, i + 1, &rows[i]);
    }
}

void write_profile(struct agent_text *out, const struct weighed_site *sites, size_t count)
{
    struct agent_profile profile = {
        .title = "Time blocked on monitors", .unit = AGENT_NANOSECONDS, .lines = true};
    for (size_t i = 0; i < count; i++) {
        const struct site *site = sites[i].site;
        char *type = site->signature ? agent_type_name(site->signature) : NULL;
        agent_profile_add(&profile, site->remark, site->frames, site->count, type,
                          sites[i].blocked);
        free(type);
    }
    if (agent_format() == AGENT_HTML)
        agent_write_html(out, &profile);
    else
        agent_write_collapsed(out, &profile);
    agent_profile_finish(&profile);
}
