#include <stdlib.h>
#include <string.h>

#include "agent_os.h"
#include "etrace.h"

/* The names file. A `line` below is what is left to read of one of its lines. */
static struct reader reader;

static char *word(char **line)
{
    char *text = strsep(line, " ");
    if (!text || !*text)
        BAD_SYNTAX(&reader, "a column of the names file is missing");
    return text;
}

static uint64_t number(char **line, const char *prefix, int base)
{
    char *text = word(line), *end;
    uint64_t value = strtoull(text, &end, base);
    if (*end || !agent_starts_with(text, prefix))
        BAD_SYNTAX(&reader, "a column of the names file is not a number");
    return value;
}

static uint64_t id(char **line)
{
    return number(line, "0x", 16);
}

static void *entry(struct agent_table *table, uint64_t key, size_t size)
{
    return needed(agent_table_put(table, &key, sizeof key, size));
}

static void *new_entry(struct agent_table *table, char **line, size_t size)
{
    uint64_t key = id(line);
    if (program_find(table, key))
        BAD_SYNTAX(&reader, "the id has been given before");
    return entry(table, key, size);
}

static void name_class(struct program *program, struct class *class, const char *name)
{
    struct agent_text key = {0};
    agent_appendf(&key, "L%s;", name);
    struct class **first = needed(
        agent_table_put(&program->by_descriptor, needed(key.bytes), key.size, sizeof(void *)));
    class->namesake = *first;
    class->is_named = true;
    *first = class;
    agent_text_finish(&key);
}

static void read_class(struct program *program, char **line, bool is_interface)
{
    struct class *class = entry(&program->classes, id(line), sizeof *class);
    const char *name = word(line);
    if (!class->is_named)
        name_class(program, class, name);
    uint64_t super = *line && !is_interface ? id(line) : 0;
    if (!super)
        return;
    class->super = entry(&program->classes, super, sizeof *class);
    for (const struct class *above = class->super; above; above = above->super) {
        if (above == class)
            BAD_SYNTAX(&reader, "the class extends itself");
    }
}

static void read_field(struct program *program, char **line)
{
    bool is_static = strcmp(word(line), "S") == 0;
    struct field *field = new_entry(&program->fields, line, sizeof *field);
    const char *name = word(line);
    field->owner = entry(&program->classes, id(line), sizeof *field->owner);
    const char *owner = word(line), *descriptor = word(line);
    field->is_static = is_static;
    field->is_reference = *descriptor == 'L' || *descriptor == '[';
    field->is_referent =
        strcmp(owner, "java/lang/ref/Reference") == 0 && strcmp(name, "referent") == 0;
    if (field->is_reference && !is_static)
        field->slot = field->owner->references++;
}

static void read_method(struct program *program, char **line)
{
    struct method *method = new_entry(&program->methods, line, sizeof *method);
    id(line);
    const char *owner = word(line), *name = word(line);
    word(line);
    method->is_static = *word(line) == 'S';
    struct agent_text text = {0};
    agent_appendf(&text, "%s.%s", owner, name);
    method->name = needed(text.bytes);
}

static void read_site(struct program *program, char **line)
{
    uint64_t method = id(line);
    id(line);
    struct site *site = new_entry(&program->sites, line, sizeof *site);
    site->method = method;
    site->descriptor = needed(strdup(word(line)));
    site->dimensions = number(line, "", 10);
}

void program_read(struct program *program, const char *path)
{
    reader_open(&reader, path);
    for (char *line; (line = reader_line(&reader));) {
        const char *kind = word(&line);
        if (kind[1] || !strchr("CIFNSE", *kind))
            BAD_SYNTAX(&reader, "the line does not begin with a letter of the names file");
        if (*kind == 'C' || *kind == 'I')
            read_class(program, &line, *kind == 'I');
        else if (*kind == 'F')
            read_field(program, &line);
        else if (*kind == 'N')
            read_method(program, &line);
        else if (*kind == 'S')
            read_site(program, &line);
    }
    gzclose(reader.file);
}

void *program_find(const struct agent_table *table, uint64_t key)
{
    return agent_table_find(table, &key, sizeof key);
}

struct class *program_class_of(const struct program *program, const char *descriptor)
{
    struct class **first =
        agent_table_find(&program->by_descriptor, descriptor, strlen(descriptor));
    return first ? *first : NULL;
}

/* The JVM adds a slash and a number to the name that a hidden class has in its own code. */
static bool is_same_class(const char *named, const char *type)
{
    size_t stem = strlen(named) - 1;
    return strcmp(named, type) == 0 || (strncmp(named, type, stem) == 0 && type[stem] == '/' &&
                                        type[stem + 1] >= '0' && type[stem + 1] <= '9');
}

bool site_makes(const struct site *site, const char *type)
{
    const char *named = site->descriptor;
    if (site->dimensions == 0)
        return is_same_class(named, type);
    if (*type != '[')
        return false;
    if (agent_starts_with(named, "L[")) { /* anewarray of arrays: L[I; makes [[I */
        size_t element = strlen(named) - 2;
        return strlen(type + 1) == element && strncmp(named + 1, type + 1, element) == 0;
    }
    if (*named != '[')
        return is_same_class(named, type + 1);
    for (uint64_t level = 0; level < site->dimensions && named[level] == '['; level++) {
        if (strcmp(named + level, type) == 0)
            return true;
    }
    return false;
}
