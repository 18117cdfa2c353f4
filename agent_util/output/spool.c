/* A JVM in a container cannot reach the directory of the user who attached. jvmti-attach then adds
 * the file `spool` to its terminal directory. The agent puts there what it would do to each output
 * file, and the command does the same on the user's side: see attach/courier.c. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output/internal.h"

/* Keeps each parcel in one piece, when an agent writes several files. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;

/* The command holds a lock on the spool for as long as the command lives. */
bool agent_spool_has_reader(const char *path)
{
    int fd = agent_open_to_add(path);
    if (fd < 0)
        return false;
    bool is_locked = !agent_try_lock(fd);
    agent_close(fd);
    return is_locked;
}

static bool write_whole(struct agent_file *file, const void *bytes, size_t size)
{
    return agent_write(file->fd, bytes, size) == size;
}

static bool send_parcel(struct agent_file *file, struct agent_parcel parcel, const char *data)
{
    parcel.pattern_size = (uint16_t)strlen(file->sent_as); /* all options are 1,000 bytes at most */
    agent_lock(&lock);
    bool has_reader = agent_spool_has_reader(file->path);
    errno = EPIPE;
    bool ok = has_reader && write_whole(file, &parcel, sizeof parcel) &&
              write_whole(file, file->sent_as, parcel.pattern_size) &&
              write_whole(file, data, parcel.data_size);
    file->broken = ok ? 0 : errno; /* the command could not find a parcel after half of one */
    agent_unlock(&lock);
    return ok;
}

bool agent_spool_open(struct agent_file *file, const char *pattern, const char *path, int64_t keep)
{
    file->fd = agent_open_to_add(path);
    if (file->fd < 0)
        return agent_fail("Cannot send %s to the attach command: %s", pattern, strerror(errno));
    file->path = agent_strdup(path);
    if (!file->path) {
        agent_close(file->fd);
        return false;
    }
    file->borrowed = true;
    file->sent_as = agent_strdup(pattern);
    struct agent_parcel parcel = {.kind = AGENT_OPEN_FILE,
                                  .replaced = file->replaced,
                                  .appends = file->appends,
                                  .whole = file->whole,
                                  .secret = file->secret,
                                  .keeps_existing = file->instead != NULL,
                                  .keep = keep};
    return file->sent_as && (send_parcel(file, parcel, "") ||
                             agent_fail("Cannot write %s: %s", file->path, strerror(errno)));
}

bool agent_spool_write(struct agent_file *file, const char *bytes, size_t size)
{
    return send_parcel(file, (struct agent_parcel){size, .kind = AGENT_WRITE_FILE}, bytes);
}

void agent_spool_close(struct agent_file *file)
{
    if (!file->broken)
        send_parcel(file, (struct agent_parcel){.kind = AGENT_CLOSE_FILE}, "");
    free(file->sent_as);
    file->sent_as = NULL;
}
