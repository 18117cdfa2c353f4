/* %n in file=: a file for each report, of which keep= bounds the number. */
#include <errno.h>
#include <string.h>

#include "output/internal.h"

bool agent_is_series(const char *pattern)
{
    for (const char *at = pattern; at && (at = strchr(at, '%')) && at[1]; at += 2) {
        if (at[1] == 'n')
            return true;
    }
    return false;
}

static void remove_oldest(struct agent_series *series)
{
    static const char stays[] = "cannot remove %s, as keep= asks: %s";
    struct agent_file_mark *mark = agent_table_first(&series->written);
    const char *path = agent_table_key(mark);
    if (!agent_remove_marked_file(path, mark) && agent_first_time(stays))
        agent_warn(stays, path, strerror(errno));
    agent_table_remove(&series->written, mark);
}

void agent_series_next(struct agent_series *series, struct agent_file *file)
{
    struct agent_file_mark mark, *kept = NULL;
    if (series->keep && !file->sent_as && agent_mark_file(file->fd, &mark))
        kept = agent_table_put(&series->written, file->path, strlen(file->path), sizeof *kept);
    if (kept)
        *kept = mark;
    while ((int64_t)agent_table_count(&series->written) > series->keep)
        remove_oldest(series);
    agent_file_close(file);
    file->number++;
    file->broken = 0;
}
