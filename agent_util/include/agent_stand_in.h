/* The members of struct agent for one that stands in for an older tool, as hprof does, and must
 * keep that tool's files and messages. One of its own options hides a common one of the same name.
 *
 * open          Before each start, with the options stored: checks them, and opens streams of the
 *               agent's own, which stop closes. path is file= or NULL; agent_util opens it for a
 *               flame graph only.
 * bad_options   Logs the reason, in place of agent_fail.
 * error_prefix  Goes before "ERROR: ".
 * error_status  That of a JVM that fails to start, if not 3. */
#ifndef AGENT_STAND_IN_H
#define AGENT_STAND_IN_H

#define AGENT_STAND_IN_MEMBERS                                                                     \
    bool (*open)(const char *path);                                                                \
    void (*bad_options)(const char *reason);                                                       \
    const char *error_prefix;                                                                      \
    int error_status;

#endif
