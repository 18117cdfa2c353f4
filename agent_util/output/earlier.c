/* Keeps the reports of earlier runs, so that a service that restarts does not erase the report of
 * its own failure. The names are those that the JVM's -Xlog gives: PATH.0 to PATH.4. */
#include <errno.h>
#include <stdlib.h>

#include "output/internal.h"

enum {
    KEPT_REPORTS = 5
};

/* The first name that is free, or else that of the oldest report. NULL if none can be used: a link,
 * another user's file, and a file that an agent is writing are never replaced. */
static char *choose_name(const char *path)
{
    char *chosen = NULL;
    int64_t oldest = INT64_MAX;
    for (int number = 0; number < KEPT_REPORTS && oldest != INT64_MIN; number++) {
        struct agent_text name = {0};
        agent_appendf(&name, "%s.%d", path, number);
        int fd = name.failed ? -1 : agent_claim_file(name.bytes, AGENT_KEEP);
        int64_t time = fd < 0                    ? INT64_MAX
                       : agent_last_byte(fd) < 0 ? INT64_MIN /* empty, so the name was free */
                                                 : agent_modified_time(fd);
        if (fd >= 0)
            agent_close(fd);
        if (time < oldest) {
            oldest = time;
            free(chosen);
            chosen = name.bytes;
        } else {
            agent_text_finish(&name);
        }
    }
    return chosen;
}

bool agent_keep_earlier_report(const char *path)
{
    char *real = agent_real_path(path); /* the user's link stays, and leads to the new report */
    char *name = real ? choose_name(real) : NULL;
    bool is_kept = name && agent_rename_file(real, name);
    int cause = errno;
    if (is_kept)
        agent_warn("kept the earlier %s as %s", path, name);
    free(real);
    free(name);
    errno = cause;
    return is_kept;
}
