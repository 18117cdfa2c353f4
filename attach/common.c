#include "common.h"

enum {
    LONGEST_FILE = 64 << 20
};

static int progress_width; /* of the line that is on the terminal, or 0 */

void show_progress(const char *line)
{
    if (progress_width == 0 && !*line)
        return;
    char *text = text_of("\r%*s\r%s", progress_width, "", line);
    agent_write(AGENT_STDERR, text, strlen(text));
    free(text);
    progress_width = (int)strlen(line);
}

/* A reader that has left, as head does, is no news to the user. */
bool show(int stream, const char *bytes, size_t size)
{
    if (size > 0)
        show_progress("");
    if (agent_write(stream, bytes, size) == size)
        return true;
    if (stream == AGENT_STDOUT && errno != EPIPE && agent_first_time(__func__))
        agent_warn("cannot write to stdout: %s", strerror(errno));
    return false;
}

bool print(int stream, struct agent_text *text)
{
    bool ok = !text->failed && show(stream, text->bytes, text->size);
    agent_text_finish(text);
    return ok;
}

bool fail(const char *format, ...)
{
    struct agent_text line = {0};
    va_list args;
    va_start(args, format);
    agent_appendf(&line, "attach: ");
    agent_vline(&line, format, args);
    va_end(args);
    print(AGENT_STDERR, &line);
    return false;
}

void *needed(void *pointer)
{
    if (!pointer) {
        agent_out_of_memory();
        exit(FAILED);
    }
    return pointer;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&text, format, args);
    va_end(args);
    return needed(size < 0 ? NULL : text);
}

const char *string_of(const struct agent_text *text)
{
    return text->bytes ? text->bytes : "";
}

bool read_all(FILE *file, struct agent_text *out)
{
    if (!file)
        return false;
    char part[1 << 16];
    for (size_t size; out->size < LONGEST_FILE && (size = fread(part, 1, sizeof part, file)) > 0;)
        agent_append(out, part, size);
    fclose(file);
    return out->size > 0;
}

bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !agent_starts_with(text, *starts))
        starts++;
    return *starts != NULL;
}

const char *file_name_of(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && agent_root_size(name - 1) != 1) /* a separator is a root of one byte */
        name--;
    return name;
}
