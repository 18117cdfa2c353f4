/* A summary as one web page. The plots are SVG, so it needs no script and no other file. */
#include <inttypes.h>
#include <string.h>

#include "program.h"
#include "summary.h"

/* Heights are in pixels. Widths are in percent, so a narrow window squeezes a plot but not its
 * text. */
enum {
    TOP = 20,
    HEIGHT = 200,
    BOTTOM = TOP + HEIGHT,
    LOWEST_BAR = 3,
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Heap trace</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 15px system-ui, sans-serif }\n"
    "body { max-width: 900px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.4em } h2 { font-size: 1.1em; margin: 1.6em 0 .5em }\n"
    ".gap { padding: .4em .8em; border-left: 4px solid #e0892b; background: #e0892b22 }\n"
    "figure { margin: 0 1em 0 3em } figcaption { text-align: center; font-size: 13px }\n"
    "svg { overflow: visible } line { stroke: #8885 } line.peak { stroke: #e0892b }\n"
    "svg text { fill: currentColor; font-size: 12px; text-anchor: middle }\n"
    "svg text.y { text-anchor: end }\n"
    "rect, path { fill: #3b82c4 } rect:hover { fill: #e0892b }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2em .6em; border-bottom: 1px solid #8885; text-align: right;"
    " white-space: nowrap }\n"
    "tr > :last-child { text-align: left; white-space: normal; width: 100% }\n"
    "@media (max-width: 700px) {\n"
    "  .minor { display: none }\n"
    "  tr { display: flex; flex-wrap: wrap; border-bottom: 1px solid #8885 }\n"
    "  th, td { flex: 1; padding: .1em; border: 0; font-size: 13px; white-space: normal }\n"
    "  tr > :last-child { flex-basis: 100%; order: -1 }\n"
    "}\n"
    "</style>\n";

static void put_text(struct agent_text *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '&')
            agent_appendf(out, "&#%d;", *text);
        else
            agent_append(out, text, 1);
    }
}

/* 1500 as 1,500, after some markup. */
static void put_number(struct agent_text *out, const char *before, uint64_t number)
{
    uint64_t unit = 1;
    while (number / unit >= 1000)
        unit *= 1000;
    agent_appendf(out, "%s%" PRIu64, before, number / unit);
    while ((unit /= 1000) > 0)
        agent_appendf(out, ",%03" PRIu64, number / unit % 1000);
}

static void put_count(struct agent_text *out, const char *before, uint64_t count, const char *noun)
{
    put_number(out, before, count);
    agent_appendf(out, " %s%s", noun, count == 1 ? "" : "s");
}

/* 1500 as 1.5k, if a thousand is 1000. */
static void put_short(struct agent_text *out, double number, double thousand)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    int unit = 0;
    for (; number >= thousand; unit++)
        number /= thousand;
    agent_appendf(out, "%.4g%s", number, units[unit]);
}

/* A round distance between the marks of an axis that must reach `top`. */
static uint64_t step_for(uint64_t top)
{
    uint64_t step = 1;
    for (int i = 0; top / step > 5; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2; /* 1, 2, 5, 10 */
    return step;
}

/* Draws the vertical axis, and returns the height of one unit. */
static double open_plot(struct agent_text *out, const char *title, uint64_t top)
{
    uint64_t step = step_for(top), marks = top / step + 1;
    agent_appendf(out, "<h2>%s</h2>\n<figure>\n", title);
    agent_appendf(out, "<svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"%s\">\n",
                  BOTTOM + 24, title);
    for (uint64_t mark = 0; mark <= marks; mark++) {
        double y = BOTTOM - HEIGHT * (double)mark / (double)marks;
        agent_appendf(out, "<line x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>", y, y);
        agent_appendf(out, "<text class=\"y\" x=\"-8\" y=\"%.1f\">", y + 4);
        put_short(out, (double)mark * (double)step, 1000);
        agent_appendf(out, "</text>\n");
    }
    return HEIGHT / ((double)marks * (double)step);
}

/* Mark `number` of `count` on the horizontal axis. A narrow window has room for six. */
static void put_mark(struct agent_text *out, int number, double count, double value,
                     double thousand)
{
    bool is_minor = number % ((int)count / 6 + 1) != 0;
    agent_appendf(out, "<text%s x=\"%.2f%%\" y=\"%d\">", is_minor ? " class=\"minor\"" : "",
                  number ? 100 * number / count : 0, BOTTOM + 18);
    put_short(out, value, thousand);
    agent_appendf(out, "</text>\n");
}

static void close_plot(struct agent_text *out, const char *axis)
{
    agent_appendf(out, "</svg>\n<figcaption>%s</figcaption>\n</figure>\n", axis);
}

static void plot_live_bytes(struct agent_text *out, const struct summary *summary)
{
    double scale = open_plot(out, "Live bytes", summary->peak_bytes);
    uint64_t end = summary->now[TICKS] + 1, step = step_for(end / 2);
    double tick_width = 100 / (double)end;
    /* A path knows no percent, so it is stretched. */
    agent_appendf(out, "<svg viewBox=\"0 0 100 %d\" height=\"%d\" preserveAspectRatio=\"none\">",
                  BOTTOM, BOTTOM);
    agent_appendf(out, "<path d=\"M0 %d", BOTTOM);
    for (uint64_t i = 0; i << summary->curve_shift < end; i++)
        agent_appendf(out, "H%.2fV%.1f", (double)(i << summary->curve_shift) * tick_width,
                      BOTTOM - (double)summary->curve[i] * scale);
    agent_appendf(out, "H100V%dZ\"/></svg>\n", BOTTOM);

    double peak = (double)summary->peak_time[TICKS] * tick_width;
    agent_appendf(out, "<line class=\"peak\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>",
                  peak, peak, TOP - 4, BOTTOM);
    agent_appendf(out, "<text x=\"%.2f%%\" y=\"%d\">peak</text>\n", peak, TOP - 8);
    for (int i = 0; i * step < end; i++)
        put_mark(out, i, (double)end / (double)step, (double)(i * step), 1000);
    close_plot(out, "time in ticks: method entries and exits, throws and catches");
}

/* What a bar shows: "From 16 to below 64: 5 objects". */
static void put_bar(struct agent_text *out, int class, uint64_t count)
{
    agent_appendf(out, class ? "From " : "Exactly 0");
    if (class) {
        put_short(out, lifetime_limit(class - 1), 1024);
        agent_appendf(out, " to below ");
        put_short(out, lifetime_limit(class), 1024);
    }
    put_count(out, ": ", count, "object");
}

/* The bars' numbers, for those who cannot point at a bar. */
static void list_lifetimes(struct agent_text *out, const uint64_t *counts)
{
    agent_appendf(out, "<details><summary>As numbers</summary><ul>\n");
    for (int i = 0; i < lifetime_classes(counts); i++) {
        agent_appendf(out, "<li>");
        put_bar(out, i, counts[i]);
    }
    agent_appendf(out, "</ul></details>\n");
}

static void plot_lifetimes(struct agent_text *out, const char *title, const uint64_t *counts)
{
    int classes = lifetime_classes(counts);
    uint64_t most = 0;
    for (int i = 0; i < classes; i++)
        most = counts[i] > most ? counts[i] : most;
    double scale = open_plot(out, title, most);
    put_mark(out, 0, classes, 0, 1024);
    for (int i = 0; i < classes; i++) {
        double width = 100.0 / classes, height = (double)counts[i] * scale;
        if (counts[i] > 0 && height < LOWEST_BAR)
            height = LOWEST_BAR;
        agent_appendf(out, "<rect x=\"%.2f%%\" y=\"%.1f\" width=\"%.2f%%\" height=\"%.1f\">",
                      (i + 0.03) * width, BOTTOM - height, 0.94 * width, height);
        agent_appendf(out, "<title>");
        put_bar(out, i, counts[i]);
        agent_appendf(out, "</title></rect>");
        put_mark(out, i + 1, classes, lifetime_limit(i), 1024);
    }
    close_plot(out, "lifetime, from a bar's left edge to just below its right edge");
    list_lifetimes(out, counts);
}

static void put_numbers(struct agent_text *out, const struct group *group)
{
    put_number(out, "<tr><td>", group->bytes);
    put_number(out, "<td>", group->objects);
    put_number(out, "<td>", group->deaths);
    agent_appendf(out, "<td>");
    if (group->deaths > 0)
        agent_appendf(out, "%.1f", group->lifetimes / (double)group->deaths);
    agent_appendf(out, "<td>");
}

/* What max_rows cuts off is summed in one more row. */
static void put_groups(struct agent_text *out, const char *noun, const struct agent_table *groups,
                       size_t max_rows)
{
    agent_appendf(out,
                  "<h2>Allocation by %s</h2>\n<table>\n<tr><th>Bytes<th>Objects<th>Died"
                  "<th>Mean lifetime in ticks<th>Name\n",
                  noun);
    const struct group *group = agent_table_first(groups);
    for (size_t row = 0; group && row < max_rows; row++, group = agent_table_next(group)) {
        put_numbers(out, group);
        put_text(out, group->label);
        agent_appendf(out, "\n");
    }
    if (group) {
        struct group rest = {0};
        for (; group; group = agent_table_next(group)) {
            rest.bytes += group->bytes;
            rest.objects += group->objects;
            rest.deaths += group->deaths;
            rest.lifetimes += group->lifetimes;
        }
        put_numbers(out, &rest);
        put_count(out, "<i>Not listed: ", agent_table_count(groups) - max_rows, noun);
        agent_appendf(out, ". <code>--max %zu</code> lists all.</i>\n", agent_table_count(groups));
    }
    agent_appendf(out, "</table>\n");
}

/* A trace has no header, so only its records can tell where it came from. */
static void put_origin(struct agent_text *out, const struct summary *summary)
{
    agent_appendf(out, "<small>elephantTracks");
    if (summary->main) {
        struct agent_text name = {0};
        const char *method = summary->main->name, *end = strrchr(method, '.');
        for (const char *at = method; at < end; at++)
            agent_append(&name, *at == '/' ? "." : at, 1);
        agent_appendf(out, " &middot; ");
        put_text(out, name.bytes ? name.bytes : "");
        out->failed |= name.failed;
        agent_text_finish(&name);
    }
    put_count(out, " &middot; ", summary->records, "record");
    for (int i = 0, shown = 0; i < (int)sizeof summary->has_letter; i++) {
        if (summary->has_letter[i])
            agent_appendf(out, "%s%c", shown++ ? "" : " of the kinds ", 'A' + i);
    }
    put_count(out, " &middot; ", summary->now[TICKS], "tick");
    agent_appendf(out, ". A trace does not record its options, pid, JDK or time.</small>\n");
}

static void put_overview(struct agent_text *out, const struct summary *summary)
{
    put_count(out, "<p>", summary->all.objects, "object");
    put_count(out, " of ", summary->all.bytes, "byte");
    put_number(out, " in all, of which ", summary->all.deaths);
    put_count(out, " died. The peak was ", summary->peak_bytes, "live byte");
    put_number(out, ", at tick ", summary->peak_time[TICKS]);
    put_number(out, " of ", summary->now[TICKS]);
    put_count(out, ", with ", summary->peak_time[BYTES], "byte");
    agent_appendf(out, " allocated so far.</p>\n");
}

void write_page(struct agent_text *out, const struct summary *summary, size_t max_rows)
{
    agent_appendf(out, "%s<h1>", head);
    put_text(out, summary->path);
    agent_appendf(out, "</h1>\n");
    put_origin(out, summary);
    for (const char *const *gap = summary->gaps; *gap; gap++)
        agent_appendf(out, "<p class=\"gap\">%s</p>\n", *gap);
    put_overview(out, summary);
    bool has_clock = summary->now[TICKS] > 0, has_deaths = summary->all.deaths > 0;
    if (has_clock)
        plot_live_bytes(out, summary);
    if (has_deaths)
        plot_lifetimes(out, "Dead objects by lifetime in bytes allocated",
                       summary->lifetimes[BYTES]);
    if (has_deaths && has_clock)
        plot_lifetimes(out, "Dead objects by lifetime in ticks", summary->lifetimes[TICKS]);
    put_groups(out, "type", &summary->types, max_rows);
    put_groups(out, "site", &summary->sites, max_rows);
    agent_appendf(out, "</html>\n");
}
