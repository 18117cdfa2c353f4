/* Reports. An agent describes a row once, as named cells and a layout. In JSON each cell becomes a
 * field. In text the layout says how the cells are shown. In any other format, such as a flame
 * graph, these functions write nothing.
 *
 *     const struct agent_cell cells[] = {
 *         AGENT_STRING("name", name),
 *         AGENT_NUMBER("blocked_ns", nanos),
 *         {0},
 *     };
 *     agent_write_record(out, "thread", "{name} was blocked for {blocked_ns:.1ms} ms\n", cells);
 *
 *   In a layout   Shows
 *   {n}           the cell named n. A name that begins with # is for text alone, and not for JSON
 *   {n:8} {n:+8}  a number in eight columns; with its sign
 *   {n:8.3}       a real number, with three decimals
 *   {n:8.3ms}     a number of nanoseconds as milliseconds; with s, as seconds
 *   {n:x} {n:.8x} a number in hexadecimal; with eight digits
 *   {n: and }     an AGENT_STRINGS, joined by what follows the colon
 *   [ of {n}]     this part, unless its first cell is 0, false, NULL, an empty list or left out
 *
 * A layout is a constant of the agent's, or NULL for no text. Names from the program go in cells,
 * which keep them on one line. The cells end with {0}, or are NULL for none. */
#ifndef AGENT_ROWS_H
#define AGENT_ROWS_H

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

struct agent_cell {
    enum agent_cell_kind {
        AGENT_CELL_END,
        AGENT_CELL_LEFT_OUT,
        AGENT_CELL_NUMBER,
        AGENT_CELL_REAL,
        AGENT_CELL_FLAG,
        AGENT_CELL_STRING,
        AGENT_CELL_STRINGS,
        AGENT_CELL_CLASS,
        AGENT_CELL_FRAMES,
        AGENT_CELL_STACK,
        AGENT_CELL_TIME,
    } kind;
    const char *name; /* NULL for an item of a list */
    int64_t number;
    double real;
    const void *pointer;
};

/* clang-format off */
#define AGENT_CELL(kind, ...) ((struct agent_cell){AGENT_CELL_##kind, __VA_ARGS__})
#define AGENT_NUMBER(name, value) AGENT_CELL(NUMBER, name, .number = (int64_t)(value))
#define AGENT_REAL(name, value) AGENT_CELL(REAL, name, .real = (value))
/* A flag has no text of its own: it decides a part in brackets. */
#define AGENT_FLAG(name, value) AGENT_CELL(FLAG, name, .number = (bool)(value))
/* NULL is null in JSON, and nothing in text. */
#define AGENT_STRING(name, text) AGENT_CELL(STRING, name, .pointer = (text))
#define AGENT_STRINGS(name, array, count) AGENT_CELL(STRINGS, name, (int64_t)(count), .pointer = (array))
/* The cell "class": a signature, or a name with slashes or dots. JSON also gets "class_name", spelt
 * as in source code, unless the text is a remark in parentheses. */
#define AGENT_CLASS(text) AGENT_CELL(CLASS, "class", .pointer = (text))
/* The cell "stack", from an array of struct agent_frame. In text it has a line for each frame. */
#define AGENT_FRAMES(array, count) AGENT_CELL(FRAMES, "stack", (int64_t)(count), .pointer = (array))
/* The same from a struct agent_stack, which may be NULL, and then the stack's remark. */
#define AGENT_STACK(stack) AGENT_CELL(STACK, "stack", .pointer = (stack))
/* From agent_wall_time: in JSON a date and time in UTC, and in text the local time of day. */
#define AGENT_TIME(name, wall_time) AGENT_CELL(TIME, name, .number = (wall_time))
#define AGENT_IF(condition, cell) ((condition) ? (cell) : AGENT_CELL(LEFT_OUT, .name = NULL))
/* clang-format on */

/* A whole record: one line of JSON, which begins with agent, pid, time and type. */
void agent_write_record(struct agent_text *out, const char *type, const char *layout,
                        const struct agent_cell *cells);
/* A whole row of the list that is open. */
void agent_write_row(struct agent_text *out, const char *layout, const struct agent_cell *cells);

/* For a record or row that holds more than cells: begin it, add its parts, and end it. The name is
 * NULL inside a list. Text shows nothing of this structure, which may be seven levels deep. */
void agent_begin_record(struct agent_text *out, const char *type);
void agent_begin_row(struct agent_text *out, const char *name);
void agent_begin_list(struct agent_text *out, const char *name);
void agent_write_cells(struct agent_text *out, const char *layout, const struct agent_cell *cells);
void agent_end(struct agent_text *out);

#ifdef __cplusplus
}
#endif

#endif
