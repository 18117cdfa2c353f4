/* The rows of a report: as JSON here, and as text in layout.c. */
#include <stdlib.h>
#include <string.h>

#include "agent_names.h"
#include "agent_stacks.h"
#include "output/internal.h"

static void write_class(struct agent_text *out, const char *name)
{
    struct agent_text signature = {0};
    if (name && *name && *name != '(')
        agent_appendf(&signature, *name == '[' || strchr(name, ';') ? "%s" : "L%s;", name);
    char *type = signature.bytes && !signature.failed ? agent_type_name(signature.bytes) : NULL;
    out->failed |= signature.failed;
    agent_json_text(out, "class", name);
    agent_json_text(out, "class_name", type);
    free(type);
    agent_text_finish(&signature);
}

static void write_frames(struct agent_text *out, const struct agent_frame *frames, size_t count)
{
    agent_json_open(out, "stack", '[');
    for (size_t i = 0; i < count; i++) {
        agent_json_open(out, NULL, '{');
        agent_json_text(out, "class", frames[i].method->class_name);
        agent_json_text(out, "class_name", frames[i].method->class_name);
        agent_json_text(out, "method", frames[i].method->name);
        agent_json_text(out, "descriptor", frames[i].method->descriptor);
        agent_json_text(out, "file", frames[i].method->source);
        agent_json_number(out, "line", frames[i].line);
        agent_json_number(out, "bci", frames[i].bci);
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
}

static void write_field(struct agent_text *out, const struct agent_cell *cell)
{
    if (cell->kind == AGENT_CELL_NUMBER) {
        agent_json_number(out, cell->name, cell->number);
    } else if (cell->kind == AGENT_CELL_REAL) {
        agent_json_real(out, cell->name, cell->real);
    } else if (cell->kind == AGENT_CELL_TIME) {
        agent_json_time(out, cell->name, cell->number);
    } else if (cell->kind == AGENT_CELL_FLAG) {
        agent_json_bool(out, cell->name, cell->number);
    } else if (cell->kind == AGENT_CELL_STRING) {
        agent_json_text(out, cell->name, cell->pointer);
    } else if (cell->kind == AGENT_CELL_STRINGS) {
        agent_json_open(out, cell->name, '[');
        for (int64_t i = 0; i < cell->number; i++)
            agent_json_text(out, NULL, ((const char *const *)cell->pointer)[i]);
        agent_json_close(out, ']');
    } else if (cell->kind == AGENT_CELL_CLASS) {
        write_class(out, cell->pointer);
    } else if (cell->kind == AGENT_CELL_FRAMES) {
        write_frames(out, cell->pointer, cell->number);
    } else if (cell->kind == AGENT_CELL_STACK) {
        const struct agent_stack *stack = cell->pointer;
        write_frames(out, stack ? stack->frames : NULL, stack ? stack->depth : 0);
        agent_json_text(out, "remark", stack ? stack->remark : NULL);
    }
}

void agent_write_cells(struct agent_text *out, const char *layout, const struct agent_cell *cells)
{
    if (agent_format() == AGENT_TEXT && layout)
        agent_lay_out(out, layout, cells);
    for (; agent_format() == AGENT_JSON && cells && cells->kind; cells++) {
        if (!cells->name || *cells->name != '#')
            write_field(out, cells);
    }
}

/* Remembers the bracket for agent_end. False if there is nothing to write. */
static bool begin(struct agent_text *out, char closing_bracket)
{
    if (agent_format() != AGENT_JSON)
        return false;
    size_t depth = strlen(out->brackets);
    if (depth + 1 == sizeof out->brackets)
        return agent_fail("A record is more than %zu levels deep", depth);
    out->brackets[depth] = closing_bracket;
    return true;
}

void agent_begin_record(struct agent_text *out, const char *type)
{
    if (begin(out, '}'))
        agent_json_begin(out, type);
}

void agent_begin_row(struct agent_text *out, const char *name)
{
    if (begin(out, '}'))
        agent_json_open(out, name, '{');
}

void agent_begin_list(struct agent_text *out, const char *name)
{
    if (begin(out, ']'))
        agent_json_open(out, name, '[');
}

void agent_end(struct agent_text *out)
{
    size_t depth = strlen(out->brackets);
    if (depth == 0)
        return;
    if (depth == 1)
        agent_json_end(out);
    else
        agent_json_close(out, out->brackets[depth - 1]);
    out->brackets[depth - 1] = '\0';
}

void agent_write_record(struct agent_text *out, const char *type, const char *layout,
                        const struct agent_cell *cells)
{
    agent_begin_record(out, type);
    agent_write_cells(out, layout, cells);
    agent_end(out);
}

void agent_write_row(struct agent_text *out, const char *layout, const struct agent_cell *cells)
{
    agent_begin_row(out, NULL);
    agent_write_cells(out, layout, cells);
    agent_end(out);
}
