/* The part of a source map that is read here:
 *
 *     *S Kotlin
 *     *F
 *     + 2 Audit.kt         file 2, and on the next line the class that the code is from
 *     com/acme/AuditKt
 *     *L
 *     7#2,3:40             the 3 lines from line 7 of file 2 have the numbers from 40 on
 *     *E
 */
#include <stdlib.h>
#include <string.h>

#include "kotlin.h"

struct line_range {
    const char *class_name;
    long file, first, count, first_number, step;
};

/* Cuts the next line from the text. NULL at the end of a section. */
static char *next_line(char **text)
{
    char *line = *text, *end = strchr(line, '\n');
    if (!end || *line == '*')
        return NULL;
    *end = '\0';
    *text = end + 1;
    return line;
}

static long read_after(char **text, char sign, long otherwise)
{
    return **text == sign ? strtol(*text + 1, text, 10) : otherwise;
}

static void read_ranges(struct source_map *map, char *text)
{
    struct line_range range = {0};
    for (char *line; (line = next_line(&text));) {
        range.first = strtol(line, &line, 10);
        range.file = read_after(&line, '#', range.file);
        range.count = read_after(&line, ',', 1);
        range.first_number = read_after(&line, ':', 0);
        range.step = read_after(&line, ',', 1);
        if (range.step > 0 &&
            agent_grow(&map->ranges, &map->capacity, map->count + 1, sizeof range))
            map->ranges[map->count++] = range;
    }
}

static void read_files(struct source_map *map, char *text)
{
    for (char *line; (line = next_line(&text));) {
        long file = read_after(&line, '+', -1);
        const char *class_name = file >= 0 ? next_line(&text) : NULL;
        for (size_t i = 0; i < map->count; i++) {
            if (map->ranges[i].file == file)
                map->ranges[i].class_name = class_name;
        }
    }
}

void source_map_init(struct source_map *map, jvmtiEnv *jvmti, jclass klass)
{
    static const char files_start[] = "\n*S Kotlin\n*F\n", lines_start[] = "\n*L\n";
    *map = (struct source_map){0};
    if ((*jvmti)->GetSourceDebugExtension(jvmti, klass, &map->text) != JVMTI_ERROR_NONE)
        return;
    char *files = strstr(map->text, files_start);
    char *lines = files ? strstr(files, lines_start) : NULL;
    if (lines) {
        read_ranges(map, lines + strlen(lines_start));
        read_files(map, files + strlen(files_start));
    }
}

void source_map_finish(struct source_map *map, jvmtiEnv *jvmti)
{
    agent_release(jvmti, map->text);
    free(map->ranges);
}

struct source_line source_of(const struct source_map *map, jint line)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct line_range *range = &map->ranges[i];
        long offset = (line - range->first_number) / range->step;
        if (line >= range->first_number && offset < range->count)
            return (struct source_line){range->class_name, (jint)(range->first + offset)};
    }
    return (struct source_line){NULL, 0};
}

bool has_code_from(const struct source_map *map, const struct agent_point *point)
{
    for (size_t i = 0; i < map->count; i++) {
        if (map->ranges[i].class_name && agent_point_names(point, map->ranges[i].class_name))
            return true;
    }
    return false;
}
