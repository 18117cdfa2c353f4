/* Output files. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "agent_options.h"
#include "output/internal.h"

/* Replaces %p, %t, %n and %%, and starts a relative path from base. */
static void expand(struct agent_text *path, const struct agent_file *file, const char *pattern,
                   const char *base)
{
    bool relative = base && agent_root_size(pattern) == 0;
    agent_appendf(path, "%s%s", relative ? base : "", relative ? "/" : "");
    for (const char *at = pattern; *at; at++) {
        if (at[0] != '%' || !at[1] || !strchr(file->number ? "ptn%" : "pt%", at[1])) {
            agent_append(path, at, 1);
        } else if (*++at == 'p') {
            agent_appendf(path, "%d", agent_pid());
        } else if (*at == 'n') {
            agent_appendf(path, "%" PRId64, file->number);
        } else if (*at == 't') {
            char stamp[32];
            struct tm now = agent_calendar(file->time, true);
            agent_append(path, stamp, strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &now));
        } else {
            agent_append(path, "%", 1);
        }
    }
}

/* Do the first `size` bytes of a path end so, in any letter case? */
static bool ends_with(const char *path, size_t size, const char *ending)
{
    char tail[16] = "";
    size_t length = strlen(ending);
    if (length > size || length >= sizeof tail)
        return false;
    memcpy(tail, path + size - length, length);
    return agent_same_word(tail, ending);
}

bool agent_is_gzip(const char *path)
{
    return ends_with(path, strlen(path), ".gz");
}

bool agent_has_extension(const char *path, const char *extension)
{
    return path && extension &&
           ends_with(path, strlen(path) - (agent_is_gzip(path) ? strlen(".gz") : 0), extension);
}

/* Plain text under such a name would be a file that no program opens. */
static bool promises_other_compression(const char *path)
{
    static const char *const endings[] = {".zip", ".xz", ".bz2", ".zst", ".lz4", ".7z", ".tgz"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (agent_has_extension(path, endings[i]))
            return true;
    }
    return false;
}

/* The file is claimed, and holds an earlier report. Moves that aside, and claims a new file. */
static bool claim_new(struct agent_file *file, const char *path, int flags)
{
    int earlier = file->fd;
    if (agent_has_moved(earlier, path)) { /* a JVM that starts at this moment was quicker */
        agent_close(earlier);
        errno = EWOULDBLOCK;
        return false;
    }
    if (!agent_keep_earlier_report(path)) {
        bool can_add = !file->replaced && !file->whole;
        agent_warn("cannot give the earlier %s another name (%s): %s", path, strerror(errno),
                   can_add ? "adding to it" : "the next report takes its place");
        if (file->whole)
            agent_shorten_file(earlier, UINT64_MAX);
        return true;
    }
    file->is_new = true;
    file->fd = agent_claim_file(path, flags | AGENT_KEEP);
    if (file->fd >= 0)
        agent_copy_permissions(earlier, file->fd);
    agent_close(earlier);
    return file->fd >= 0;
}

/* With AGENT_KEEP or `append`, what the file holds stays in it. False with errno set. */
static bool claim(struct agent_file *file, const char *path, int flags)
{
    flags |= (file->users_choice ? AGENT_TRUSTED : 0) | (file->secret ? AGENT_SECRET : 0) |
             (file->appends ? AGENT_KEEP : 0);
    file->borrowed = file->users_choice && !file->number && agent_borrow_file(path, &file->fd);
    if (file->borrowed)
        return file->fd >= 0;
    char *existing = agent_real_path(path);
    file->is_new = !existing;
    free(existing);
    file->fd = agent_claim_file(path, file->is_for_perf ? flags : flags | AGENT_KEEP);
    bool has_earlier = file->fd >= 0 && !(flags & AGENT_KEEP) && agent_last_byte(file->fd) >= 0;
    return has_earlier ? claim_new(file, path, flags) : file->fd >= 0;
}

bool agent_file_open(struct agent_file *file, const char *pattern, const char *base)
{
    if (promises_other_compression(pattern))
        return agent_fail("Cannot write %s: the one compressed form is gzip, for a name that ends "
                          "in .gz",
                          pattern);
    file->compressed = agent_is_gzip(pattern);
    struct agent_text path = {0};
    file->time = file->time ? file->time : agent_wall_time();
    expand(&path, file, pattern, base);
    bool ok =
        !path.failed && claim(file, path.bytes, file->instead || file->number ? AGENT_NEW : 0);
    while (!ok && !path.failed && errno == EEXIST && file->number) { /* it is not ours to erase */
        file->number++;
        agent_text_finish(&path);
        expand(&path, file, pattern, base);
        ok = !path.failed && claim(file, path.bytes, AGENT_NEW);
    }
    if (!ok && errno == EEXIST && file->instead) {
        agent_text_finish(&path);
        expand(&path, file, file->instead, base);
        file->users_choice = false;
        ok = !path.failed && claim(file, path.bytes, 0);
    }
    if (!ok && errno == EWOULDBLOCK && !path.failed) {
        /* Child JVMs inherit JAVA_TOOL_OPTIONS, and would write over their parent's report. */
        agent_warn("%s is in use: writing %s.%d (%%p in file= gives each JVM its own)", path.bytes,
                   path.bytes, agent_pid());
        agent_appendf(&path, ".%d", agent_pid());
        file->users_choice = false;
        ok = !path.failed && claim(file, path.bytes, 0);
    }
    if (!ok) {
        const char *reason = errno == EBUSY ? "the program is reading it" : strerror(errno);
        if (!file->number || agent_first_time(&file->number))
            agent_fail("Cannot write %s: %s", path.failed ? pattern : path.bytes, reason);
        agent_text_finish(&path);
        return false;
    }
    /* The user's own link stays one when the file is replaced. A later link is never followed. */
    bool resolves = file->replaced && file->users_choice && !file->borrowed;
    file->path = resolves ? agent_real_path(path.bytes) : NULL;
    if (file->path)
        agent_text_finish(&path);
    else
        file->path = path.bytes;
    return true;
}

bool agent_file_has_moved(const struct agent_file *file)
{
    return !file->borrowed && agent_has_moved(file->fd, file->path);
}

bool agent_file_follow(struct agent_file *file)
{
    if (!agent_file_has_moved(file))
        return false;
    struct agent_file next = *file;
    if (!claim(&next, file->path,
               AGENT_KEEP)) { /* what is there now is not this agent's to erase */
        if (agent_first_time(file))
            agent_fail("Cannot open %s again: %s; output goes on into the file that was moved",
                       file->path, strerror(errno));
        return false;
    }
    agent_close(file->fd);
    *file = next;
    return true;
}

/* Takes back a write that a full disk cut short, or it would spoil the next record too. */
static bool append(struct agent_file *file, const char *bytes, size_t size)
{
    size_t done = agent_write(file->fd, bytes, size);
    if (done == size)
        return true;
    int cause = errno;
    bool whole = done == 0 || (!file->borrowed && agent_shorten_file(file->fd, done));
    if (!whole || cause == ETIMEDOUT)
        file->broken = cause;
    errno = cause;
    return false;
}

static bool replace(struct agent_file *file, const char *bytes, size_t size)
{
    if (agent_replace_file(&file->fd, file->path, bytes, size))
        return true;
    if (errno != EACCES && errno != EPERM && errno != EROFS && errno != EBUSY)
        return false;
    /* The directory is not ours to write, or the file is a mount: it is written in place. */
    agent_file_follow(file);
    return agent_shorten_file(file->fd, UINT64_MAX) && append(file, bytes, size);
}

bool agent_file_write(struct agent_file *file, const char *bytes, size_t size)
{
    if (file->broken) {
        errno = file->broken;
        return false;
    }
    if (file->sent_as)
        return agent_spool_write(file, bytes, size);
    return file->replaced && !file->borrowed ? replace(file, bytes, size)
                                             : append(file, bytes, size);
}

void agent_file_end_line(struct agent_file *file)
{
    int last = file->borrowed || file->compressed ? -1 : agent_last_byte(file->fd);
    if (last >= 0 && last != '\n')
        append(file, "\n", 1);
}

void agent_file_discard(struct agent_file *file)
{
    struct agent_file_mark mark;
    if (file->path && file->is_new && agent_mark_file(file->fd, &mark) && mark.size == 0)
        agent_remove_marked_file(file->path, &mark);
}

void agent_file_close(struct agent_file *file)
{
    if (file->sent_as)
        agent_spool_close(file);
    if (file->path)
        agent_close(file->fd);
    free(file->path);
    file->path = NULL;
}
