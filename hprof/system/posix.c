#include "system.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif

static int connect_to(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, address->ai_socktype | SOCK_CLOEXEC, 0);
    struct timeval limit = {.tv_sec = PATIENCE_SECONDS};
    if (fd < 0 || (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
                   connect(fd, address->ai_addr, address->ai_addrlen) == 0 &&
                   fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && fcntl(fd, F_SETFL, O_NONBLOCK) == 0))
        return fd;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    errno = cause;
    return -1;
}

int system_connect(const char *host, const char *port, const char **error)
{
    struct addrinfo *found = NULL;
    int fd = -1,
        code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    for (const struct addrinfo *at = found; at && fd < 0; at = at->ai_next)
        fd = connect_to(at);
    *error = code ? gai_strerror(code) : strerror(errno);
    if (found)
        freeaddrinfo(found);
    return fd;
}

/* The socket does not block, so that each wait has an end. */
bool system_send(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (poll(&(struct pollfd){socket, POLLOUT, 0}, 1, PATIENCE_SECONDS * 1000) == 0) {
            errno = ETIMEDOUT;
            return false;
        }
        ssize_t sent = write(socket, (const char *)bytes + done, size - done);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return false;
        done += sent > 0 ? sent : 0;
    }
    return true;
}

bool system_receive(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        poll(&(struct pollfd){socket, POLLIN, 0}, 1, -1);
        ssize_t got = read(socket, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            return false;
        done += got > 0 ? got : 0;
    }
    return true;
}

void system_shut_down(int socket)
{
    shutdown(socket, SHUT_RDWR);
}

void system_close(int socket)
{
    close(socket);
}

void system_remove_file(const char *path)
{
    unlink(path);
}

void system_tell(const char *text)
{
    fputs(text, stderr);
}
#endif
