/* The spool is the JVM's to write, and this command may be root. So a parcel never chooses a path:
 * the file is the one that the user typed, or has an agent's usual name. */
#include "courier.h"
#include "destination.h"

struct delivery {
    struct agent_file file;
    struct agent_series series;
    bool is_announced, is_written;
};

/* The name in the current directory for a parcel's pattern. NULL if the pattern is not allowed. */
static const char *name_for(const struct courier *courier, const char *pattern)
{
    if (courier->typed)
        return strcmp(pattern, courier->typed) == 0 ? courier->name : NULL;
    if (strcmp(courier->agent, "hprof") == 0)
        return strcmp(pattern, "java.hprof") == 0 || strcmp(pattern, "java.hprof.txt") == 0
                   ? pattern
                   : NULL;
    const char *rest =
        agent_starts_with(pattern, courier->agent) ? pattern + strlen(courier->agent) : "";
    return strcmp(rest, ".txt") == 0 || strcmp(rest, ".json") == 0 ? pattern : NULL;
}

static bool open_file(const struct courier *courier, struct delivery *delivery, const char *name,
                      const struct agent_parcel *parcel)
{
    struct agent_file *file = &delivery->file;
    char *instead = text_of("%s.%d", name, courier->jvm->process.pid);
    agent_file_close(file);
    file->replaced = parcel->replaced;
    file->appends = parcel->appends;
    file->whole = parcel->whole;
    file->secret = parcel->secret;
    file->instead = parcel->keeps_existing ? instead : NULL;
    file->number = file->number ? file->number : agent_is_series(name);
    bool ok = destination_open(courier->jvm, file, name);
    file->instead = NULL;
    free(instead);
    if (ok && !delivery->is_announced)
        destination_announce(file);
    if (ok && file->appends)
        agent_file_end_line(file);
    delivery->series.keep = parcel->keep > 0 ? parcel->keep : 0;
    delivery->is_announced = true;
    delivery->is_written = false;
    return ok;
}

static bool write_file(struct delivery *delivery, const char *data, size_t size)
{
    struct agent_file *file = &delivery->file;
    if (!file->replaced && !file->whole)
        agent_file_follow(file);
    delivery->is_written = true;
    return agent_file_write(file, data, size) ||
           fail("cannot write %s: %s", file->path, strerror(errno));
}

static bool deliver(struct courier *courier, const struct agent_parcel *parcel, const char *pattern,
                    const char *data)
{
    if (courier->memory) {
        if (parcel->kind == AGENT_WRITE_FILE && parcel->replaced)
            agent_text_finish(courier->memory);
        agent_append(courier->memory, data, parcel->data_size);
        return true;
    }
    const char *name = name_for(courier, pattern);
    if (!name)
        return fail("the agent sent a file that you did not ask for, %s: name it in file=",
                    pattern);
    struct delivery *delivery =
        needed(agent_table_put(&courier->files, name, strlen(name), sizeof *delivery));
    if (parcel->kind == AGENT_OPEN_FILE)
        return open_file(courier, delivery, name, parcel);
    if (!delivery->file.path)
        return fail("the agent sent data for %s before it opened that file", pattern);
    if (parcel->kind == AGENT_WRITE_FILE)
        return write_file(delivery, data, parcel->data_size);
    /* An empty file stays open until courier_finish learns whether the run has failed. */
    if (delivery->file.number && delivery->is_written)
        agent_series_next(&delivery->series, &delivery->file);
    return true;
}

void courier_take(struct courier *courier, const char *bytes, size_t size)
{
    if (courier->has_failed)
        return;
    struct agent_text *pending = &courier->pending;
    agent_append(pending, bytes, size);
    const char *at = needed(pending->failed ? NULL : pending->bytes), *end = at + pending->size;
    for (struct agent_parcel parcel; !courier->has_failed && (size_t)(end - at) >= sizeof parcel;) {
        memcpy(&parcel, at, sizeof parcel);
        const char *rest = at + sizeof parcel;
        if (parcel.pattern_size > end - rest ||
            parcel.data_size > (uint64_t)(end - rest - parcel.pattern_size))
            break;
        char *pattern = text_of("%.*s", (int)parcel.pattern_size, rest);
        courier->has_failed = !deliver(courier, &parcel, pattern, rest + parcel.pattern_size);
        free(pattern);
        at = rest + parcel.pattern_size + parcel.data_size;
    }
    pending->size = end - at;
    if (at > pending->bytes)
        memmove(pending->bytes, at, pending->size + 1);
}

void courier_finish(struct courier *courier, bool has_run_failed)
{
    for (struct delivery *delivery = agent_table_first(&courier->files); delivery;
         delivery = agent_table_next(delivery)) {
        if (has_run_failed)
            agent_file_discard(&delivery->file);
        agent_file_close(&delivery->file);
        agent_table_finish(&delivery->series.written);
    }
    agent_table_finish(&courier->files);
    agent_text_finish(&courier->pending);
    free(courier->typed);
    free(courier->name);
}
