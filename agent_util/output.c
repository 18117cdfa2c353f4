/* Where records go. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

/* Its holder never calls the JVM, so any callback may wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent_run *current; /* guarded by lock */
static _Atomic enum agent_format format = AGENT_TEXT;

void agent_use(struct agent_run *run)
{
    pthread_mutex_lock(&lock);
    current = run;
    if (run) {
        format = run->format;
        agent_settings_apply(&run->own);
    }
    pthread_mutex_unlock(&lock);
}

const struct agent_run *agent_current_run(void)
{
    pthread_mutex_lock(&lock);
    const struct agent_run *run = current;
    pthread_mutex_unlock(&lock);
    return run;
}

const char *agent_user_directory(void)
{
    const struct agent_run *run = agent_current_run();
    return run ? run->directory : "";
}

enum agent_format agent_format(void)
{
    return format;
}

int agent_output_fd(void)
{
    pthread_mutex_lock(&lock);
    int fd = current && current->file.path ? current->file.fd : -1;
    pthread_mutex_unlock(&lock);
    return fd;
}

static void write_out(struct agent_file *file, const struct agent_text *out)
{
    bool written = file->path ? agent_file_write(file, out->bytes, out->size)
                              : agent_show(STDOUT_FILENO, out->bytes, out->size);
    if (!written && agent_first_time(__func__))
        agent_fail("Cannot write %s: %s; some output is lost",
                   file->path ? file->path : "to stdout", strerror(errno));
}

void agent_emit(struct agent_text *out)
{
    pthread_mutex_lock(&lock);
    if (out->failed)
        agent_out_of_memory();
    else if (current && out->bytes)
        write_out(&current->file, out);
    pthread_mutex_unlock(&lock);
    agent_text_finish(out);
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
