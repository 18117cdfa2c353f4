/* Where records go. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output/internal.h"

/* Its holder never calls the JVM, so any callback may wait for it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_output plain = {.format = AGENT_TEXT}; /* of an agent with no life cycle */
static struct agent_output *current = &plain;              /* guarded by lock */
static _Atomic enum agent_format format = AGENT_TEXT;

void agent_output_use(struct agent_output *output)
{
    agent_lock(&lock);
    current = output;
    if (output)
        format = output->format;
    agent_unlock(&lock);
}

struct agent_output *agent_current_output(void)
{
    agent_lock(&lock);
    struct agent_output *output = current;
    agent_unlock(&lock);
    return output;
}

bool agent_output_open_file(struct agent_output *output, struct agent_file *file,
                            const char *pattern)
{
    file->appends = output && output->appends;
    bool is_sent = output && output->spool && !file->is_for_perf; /* perf looks in the container */
    if (is_sent && output->is_endless)
        return agent_fail("The JVM cannot write %s on your side, so the attach command must stay "
                          "to receive it. Give duration= or period=. For a file on the JVM's side, "
                          "put /proc/PID/root before the path",
                          pattern);
    if (is_sent)
        file->compressed = agent_is_gzip(pattern);
    if (!(is_sent ? agent_spool_open(file, pattern, output->spool, output->series.keep)
                  : agent_file_open(file, pattern, output ? output->directory : NULL))) {
        agent_file_close(file);
        return false;
    }
    if (output && output->is_attached && !output->series.pattern && !is_sent)
        agent_warn("writing %s", file->path);
    if (output) {
        free(output->destination);
        output->destination = agent_strdup(is_sent ? pattern : file->path);
        output->has_sent |= is_sent;
    }
    return true;
}

char *agent_copy_destination(const struct agent_output *output)
{
    agent_lock(&lock);
    char *copy = output->destination ? agent_strdup(output->destination) : NULL;
    agent_unlock(&lock);
    return copy;
}

void agent_output_finish(struct agent_output *output)
{
    agent_file_close(&output->file);
    agent_table_finish(&output->series.written);
    agent_text_finish(&output->draft);
    free(output->spool);
    free(output->directory);
    free(output->destination);
}

bool agent_output_open(const char *path, enum agent_format new_format)
{
    agent_output_use(NULL);
    agent_output_finish(&plain);
    plain = (struct agent_output){
        .format = new_format,
        .file = {.replaced = new_format & AGENT_PROFILES, .users_choice = true}};
    bool ok = !path || agent_output_open_file(&plain, &plain.file, path);
    agent_output_use(&plain);
    return ok;
}

const char *agent_user_directory(void)
{
    const struct agent_output *output = agent_current_output();
    return output && output->directory ? output->directory : "";
}

enum agent_format agent_format(void)
{
    return format;
}

int agent_output_fd(void)
{
    agent_lock(&lock);
    int fd = current && current->file.path ? current->file.fd : -1;
    agent_unlock(&lock);
    return fd;
}

static void write_out(struct agent_file *file, const struct agent_text *out)
{
    static const char moved[] = "%s was moved or removed; a jitdump cannot go on in a new file";
    if (file->path && format != AGENT_JITDUMP && !file->replaced)
        agent_file_follow(file);
    else if (file->path && !file->replaced && agent_file_has_moved(file) && agent_first_time(moved))
        agent_warn(moved, file->path);
    int stream = current->uses_stderr ? AGENT_STDERR : AGENT_STDOUT;
    bool written = file->path ? agent_file_write(file, out->bytes, out->size)
                              : agent_show(stream, out->bytes, out->size);
    if (!written && agent_first_time(__func__))
        agent_fail("Cannot write %s: %s; some output is lost",
                   file->path ? file->path : "to stdout", strerror(errno));
}

/* The next file of a series is made only when there is something to put in it. */
static bool is_ready(struct agent_output *output)
{
    return output->file.path || !output->series.pattern ||
           agent_output_open_file(output, &output->file, output->series.pattern);
}

/* A file that was moved keeps its draft: its reader may have taken the draft as it stood. */
static void take_draft_back(void)
{
    if (current->draft.size > 0 && !agent_file_has_moved(&current->file))
        agent_shorten_file(current->file.fd, current->draft.size);
}

static void write_draft(void)
{
    struct agent_text *draft = &current->draft;
    if (draft->size == 0)
        return;
    agent_file_follow(&current->file);
    if (!agent_file_write(&current->file, draft->bytes, draft->size))
        agent_text_finish(draft); /* so that nothing else is taken back in its place */
}

static void emit(struct agent_text *out)
{
    bool is_wanted = current && out->bytes && !out->failed && is_ready(current);
    if (is_wanted && current->width)
        agent_wrap(out, current->width);
    if (is_wanted && current->file.compressed)
        agent_gzip(out);
    if (is_wanted && !out->failed) {
        take_draft_back();
        write_out(&current->file, out);
        write_draft();
    }
    agent_text_finish(out);
}

bool agent_emit_draft(struct agent_text *out)
{
    agent_lock(&lock);
    const struct agent_file *file = current ? &current->file : NULL;
    bool can_hold = file && file->path && !file->borrowed && !file->compressed && !out->failed;
    if (can_hold) {
        take_draft_back();
        agent_text_finish(&current->draft);
        current->draft = *out;
        *out = (struct agent_text){0};
        write_draft();
    }
    agent_unlock(&lock);
    agent_text_finish(out);
    return can_hold;
}

void agent_emit(struct agent_text *out)
{
    agent_lock(&lock);
    emit(out);
    agent_unlock(&lock);
}

char *agent_emit_report(struct agent_text *out)
{
    agent_lock(&lock);
    emit(out);
    char *destination = current && current->destination ? agent_strdup(current->destination) : NULL;
    if (current && current->series.pattern && current->file.path)
        agent_series_next(&current->series, &current->file);
    agent_unlock(&lock);
    return destination;
}

void agent_print(const char *line_format, ...)
{
    if (format != AGENT_TEXT)
        return;
    struct agent_text out = {0};
    va_list args;
    va_start(args, line_format);
    agent_vline(&out, line_format, args);
    va_end(args);
    agent_emit(&out);
}
