/* A summary as one web page. The plots are SVG, so it needs no script and no other file. */
#include <inttypes.h>
#include <stdio.h>

#include "summary.h"

/* A plot's drawing area, within the view box that open_plot gives it. */
enum {
    LEFT = 64,
    WIDTH = 800,
    TOP = 12,
    HEIGHT = 200,
    BOTTOM = TOP + HEIGHT,
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Heap trace</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 15px system-ui, sans-serif }\n"
    "body { max-width: 900px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.4em } h2 { font-size: 1.1em; margin: 1.6em 0 .5em }\n"
    "svg text { fill: currentColor; font-size: 12px; text-anchor: middle }\n"
    "svg text.y { text-anchor: end } line { stroke: #8885 }\n"
    "rect, path { fill: #3b82c4 } rect:hover { fill: #e0892b }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2em .6em; border-bottom: 1px solid #8885; text-align: right;"
    " white-space: nowrap }\n"
    "tr > :last-child { text-align: left; white-space: normal; width: 100% }\n"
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
    agent_appendf(out,
                  "<h2>%s</h2>\n<svg viewBox=\"0 0 900 256\" role=\"img\" aria-label=\"%s\">\n",
                  title, title);
    for (uint64_t mark = 0; mark <= marks; mark++) {
        double y = BOTTOM - HEIGHT * (double)mark / (double)marks;
        agent_appendf(out, "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", LEFT,
                      LEFT + WIDTH, y, y);
        agent_appendf(out, "<text class=\"y\" x=\"%d\" y=\"%.1f\">", LEFT - 8, y + 4);
        put_short(out, (double)mark * (double)step, 1000);
        agent_appendf(out, "</text>\n");
    }
    return HEIGHT / ((double)marks * (double)step);
}

static void put_mark(struct agent_text *out, double x, double value, double thousand)
{
    agent_appendf(out, "<text x=\"%.1f\" y=\"%d\">", LEFT + x, BOTTOM + 18);
    put_short(out, value, thousand);
    agent_appendf(out, "</text>\n");
}

static void close_plot(struct agent_text *out, const char *axis)
{
    agent_appendf(out, "<text x=\"%d\" y=\"%d\">%s</text>\n</svg>\n", LEFT + WIDTH / 2, BOTTOM + 38,
                  axis);
}

static void plot_live_bytes(struct agent_text *out, const struct summary *summary)
{
    double scale = open_plot(out, "Live bytes", summary->peak_bytes);
    uint64_t end = summary->now[TICKS] + 1;
    double tick_width = WIDTH / (double)end;
    agent_appendf(out, "<path d=\"M%d %d", LEFT, BOTTOM);
    for (uint64_t i = 0; i << summary->curve_shift < end; i++)
        agent_appendf(out, "H%.1fV%.1f", LEFT + (double)(i << summary->curve_shift) * tick_width,
                      BOTTOM - (double)summary->curve[i] * scale);
    agent_appendf(out, "H%dV%dZ\"/>\n", LEFT + WIDTH, BOTTOM);
    for (uint64_t tick = 0; tick < end; tick += step_for(end / 2))
        put_mark(out, (double)tick * tick_width, (double)tick, 1000);
    close_plot(out, "time in ticks: method entries and exits, throws and catches");
}

static void plot_lifetimes(struct agent_text *out, const char *title, const uint64_t *counts)
{
    int classes = lifetime_classes(counts);
    uint64_t most = 0;
    for (int i = 0; i < classes; i++)
        most = counts[i] > most ? counts[i] : most;
    double scale = open_plot(out, title, most);
    put_mark(out, 0, 0, 1024);
    for (int i = 0; i < classes; i++) {
        double width = (double)WIDTH / classes, height = (double)counts[i] * scale;
        agent_appendf(out,
                      "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">"
                      "<title>%" PRIu64 " objects</title></rect>",
                      LEFT + i * width + 1, BOTTOM - height, width - 2, height, counts[i]);
        put_mark(out, (i + 1) * width, lifetime_limit(i), 1024);
    }
    close_plot(out, "lifetime, from the mark on a bar's left to just below that on its right");
}

static void put_groups(struct agent_text *out, const char *title, const struct agent_table *groups,
                       size_t max_rows)
{
    agent_appendf(out,
                  "<h2>Allocation by %s</h2>\n<table>\n<tr><th>Bytes<th>Objects<th>Died"
                  "<th>Mean lifetime in ticks<th>Name\n",
                  title);
    const struct group *group = agent_table_first(groups);
    for (size_t row = 0; group && row < max_rows; row++, group = agent_table_next(group)) {
        agent_appendf(out, "<tr><td>%" PRIu64 "<td>%" PRIu64 "<td>%" PRIu64 "<td>", group->bytes,
                      group->objects, group->deaths);
        if (group->deaths > 0)
            agent_appendf(out, "%.1f", group->lifetimes / (double)group->deaths);
        agent_appendf(out, "<td>");
        put_text(out, group->name);
        agent_appendf(out, "\n");
    }
    agent_appendf(out, "</table>\n");
}

void write_page(struct agent_text *out, const struct summary *summary, size_t max_rows)
{
    const struct group *all = &summary->all;
    agent_appendf(out, "%s<h1>", head);
    put_text(out, summary->path);
    agent_appendf(out,
                  "</h1>\n<p>%" PRIu64 " objects of %" PRIu64 " bytes in all, of which %" PRIu64
                  " objects died. At the peak %" PRIu64 " bytes were live.</p>\n",
                  all->objects, all->bytes, all->deaths, summary->peak_bytes);
    plot_live_bytes(out, summary);
    plot_lifetimes(out, "Dead objects by lifetime in bytes allocated", summary->lifetimes[BYTES]);
    plot_lifetimes(out, "Dead objects by lifetime in ticks", summary->lifetimes[TICKS]);
    put_groups(out, "type", &summary->types, max_rows);
    put_groups(out, "site", &summary->sites, max_rows);
    agent_appendf(out, "</html>\n");
}
