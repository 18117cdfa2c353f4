/* Cells as text. agent_rows.h describes layouts. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "agent_stacks.h"
#include "output/internal.h"

/* The name ends with ':' or '}'. NULL if there is no such cell. */
static const struct agent_cell *find(const struct agent_cell *cells, const char *name)
{
    size_t size = strcspn(name, ":}");
    for (; cells && cells->kind; cells++) {
        if (cells->name && strncmp(cells->name, name, size) == 0 && !cells->name[size])
            return cells;
    }
    return NULL;
}

static bool is_nothing(const struct agent_cell *cell)
{
    if (!cell || cell->kind == AGENT_CELL_STRINGS)
        return !cell || cell->number == 0;
    return cell->number == 0 && cell->real == 0 && !cell->pointer;
}

static void show_number(struct agent_text *out, const struct agent_cell *cell, const char *form)
{
    char *unit;
    int width = (int)strtol(form, &unit, 10);
    int digits = *unit == '.' ? (int)strtol(unit + 1, &unit, 10) : 1;
    if (cell->kind == AGENT_CELL_REAL)
        agent_appendf(out, "%*.*f", width, digits, cell->real);
    else if (*unit == 'm' || *unit == 's')
        agent_appendf(out, "%*.*f", width, digits,
                      (double)cell->number / (*unit == 'm' ? 1e6 : 1e9));
    else if (*unit == 'x')
        agent_appendf(out, "%*.*" PRIx64, width, digits, (uint64_t)cell->number);
    else
        agent_appendf(out, *form == '+' ? "%+*" PRId64 : "%*" PRId64, width, cell->number);
}

static void show_frames(struct agent_text *out, const struct agent_frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct agent_method *method = frames[i].method;
        agent_line(out, "      at %s.%s(%s:%d)", method->class_name, method->name,
                   method->source ? method->source : "UnknownFile", (int)frames[i].line);
    }
}

/* `form` is what follows the colon, and ends with '}'. */
static void show(struct agent_text *out, const struct agent_cell *cell, const char *form)
{
    if (cell->kind == AGENT_CELL_NUMBER || cell->kind == AGENT_CELL_REAL) {
        show_number(out, cell, form);
    } else if (cell->kind == AGENT_CELL_TIME) {
        struct tm local = agent_calendar(cell->number, true);
        agent_appendf(out, "%02d:%02d:%02d.%03d", local.tm_hour, local.tm_min, local.tm_sec,
                      (int)(cell->number / 1000000 % 1000));
    } else if (cell->kind == AGENT_CELL_STRINGS) {
        for (int64_t i = 0; i < cell->number; i++) {
            agent_append(out, form, i > 0 ? strcspn(form, "}") : 0);
            agent_append_name(out, ((const char *const *)cell->pointer)[i], "");
        }
    } else if (cell->kind == AGENT_CELL_FRAMES) {
        show_frames(out, cell->pointer, cell->number);
    } else if (cell->kind == AGENT_CELL_STACK && cell->pointer) {
        const struct agent_stack *stack = cell->pointer;
        show_frames(out, stack->frames, stack->depth);
        if (stack->remark)
            agent_line(out, "      %s", stack->remark);
    } else if (cell->pointer) {
        agent_append_name(out, cell->pointer, "");
    }
}

/* Writes the piece at the start of a layout, and returns its size. A name that no cell has is shown
 * as it stands, so that a slip is easy to see. */
static size_t lay_out_piece(struct agent_text *out, const char *at, const struct agent_cell *cells)
{
    if (*at == '[' && strchr(at, '{') && is_nothing(find(cells, strchr(at, '{') + 1)))
        return strcspn(at, "]");
    if (*at == '[' || *at == ']')
        return 1;
    const struct agent_cell *cell = *at == '{' && strchr(at, '}') ? find(cells, at + 1) : NULL;
    size_t size = 1 + (cell ? strcspn(at, "}") : strcspn(at + 1, "{[]"));
    if (cell) {
        const char *form = at + 1 + strlen(cell->name);
        show(out, cell, *form == ':' ? form + 1 : form);
    } else {
        agent_append(out, at, size);
    }
    return size;
}

void agent_lay_out(struct agent_text *out, const char *layout, const struct agent_cell *cells)
{
    while (*layout)
        layout += lay_out_piece(out, layout, cells);
}
