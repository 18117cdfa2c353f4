/* What hprof alone asks of the operating system. Each of posix.c and windows.c is empty but on its
 * own systems. */
#ifndef HPROF_SYSTEM_H
#define HPROF_SYSTEM_H

#include "agent_os.h"

/* Functions that have another name on some systems. A heap dump passes each byte through its
 * scratch file, so stdio's lock would be much of the cost. */
#ifdef _WIN32
#define localtime_r(time, calendar) _localtime64_s(calendar, time)
#define ferror_unlocked ferror
#define getc_unlocked _getc_nolock
#define putc_unlocked _putc_nolock
#endif
#if defined(_WIN32) || defined(__APPLE__)
#define fread_unlocked fread
#define fwrite_unlocked fwrite
#endif

enum {
    PATIENCE_SECONDS = 10 /* for a connection, and for a peer that takes no bytes */
};

/* Returns a socket. If there is no connection it returns -1, and *error says why. */
int system_connect(const char *host, const char *port, const char **error);
/* These two wait for all the bytes. Sending sets errno if it fails. */
bool system_send(int socket, const void *bytes, size_t size);
bool system_receive(int socket, void *bytes, size_t size);
/* Ends the connection, which wakes a thread that is receiving. The socket must still be closed. */
void system_shut_down(int socket);
void system_close(int socket);

void system_remove_file(const char *path);
/* Writes to stderr, with the line ends as they are. */
void system_tell(const char *text);

#endif
