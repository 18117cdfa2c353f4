/* Kotlin copies the body of an inline function into each caller, in any class. The copy gets line
 * numbers past the end of the caller's file. The class's SourceDebugExtension, a source map in the
 * format of JSR 45, tells which class and line each of those numbers stands for. */
#ifndef KOTLIN_H
#define KOTLIN_H

#include "agent.h"

struct source_map {
    size_t count; /* of ranges of lines: 0 if the class has no map of Kotlin's */
    /* The rest is private. */
    char *text;
    struct line_range *ranges;
    size_t capacity;
};

struct source_line {
    const char *class_name; /* NULL if the map does not have the line */
    jint line;
};

void source_map_init(struct source_map *map, jvmtiEnv *jvmti, jclass klass);
void source_map_finish(struct source_map *map, jvmtiEnv *jvmti);

/* Where the code with this number in the line table was written. */
struct source_line source_of(const struct source_map *map, jint line);
/* Has the class any code from a class that the point names? */
bool has_code_from(const struct source_map *map, const struct agent_point *point);

/* Each inlined copy has a marker variable, whose name is this prefix and then the function's name.
 * The variable's range is the code of the copy. */
#define INLINE_MARKER "$i$f$"

#endif
