/* Sockets. They do not block, so that each wait has an end. */
#include "agent_os.h"

#ifdef _WIN32
#include "os/win32.h"

#include <winsock2.h>
#include <ws2tcpip.h>

enum {
    NOT_INHERITED = 0x80 /* WSA_FLAG_NO_HANDLE_INHERIT, which older headers of MinGW lack */
};

static SOCKET socket_of(int fd)
{
    return (SOCKET)(fd & ~SOCKET_BIT);
}

static int open_socket(int family, WSAPROTOCOL_INFOW *original)
{
    SOCKET made = WSASocketW(family, SOCK_STREAM, IPPROTO_TCP, original, 0,
                             WSA_FLAG_OVERLAPPED | NOT_INHERITED);
    errno = EMFILE;
    if (made == INVALID_SOCKET)
        return -1;
    ioctlsocket(made, FIONBIO, &(u_long){1});
    return (int)made | SOCKET_BIT;
}

/* False if the time ran out. */
static bool wait_for(int fd, bool writing, long milliseconds)
{
    fd_set wanted = {1, {socket_of(fd)}}, failed = wanted;
    struct timeval limit = {milliseconds / 1000, milliseconds % 1000 * 1000};
    return select(0, writing ? NULL : &wanted, writing ? &wanted : NULL, &failed, &limit) != 0;
}

static int connect_to(const ADDRINFOW *address, int *error)
{
    int fd = open_socket(address->ai_family, NULL);
    *error = fd < 0 || connect(socket_of(fd), address->ai_addr, (int)address->ai_addrlen) != 0
                 ? WSAGetLastError()
                 : 0;
    if (*error == WSAEWOULDBLOCK) {
        *error = WSAETIMEDOUT;
        if (wait_for(fd, true, PATIENCE_SECONDS * 1000))
            getsockopt(socket_of(fd), SOL_SOCKET, SO_ERROR, (char *)error, &(int){sizeof *error});
    }
    if (*error && fd >= 0)
        agent_close_socket(fd);
    return *error ? -1 : fd;
}

int agent_connect(const char *host, const char *port, const char **error)
{
    WSADATA library;
    ADDRINFOW *found = NULL;
    wchar_t *wide_host = agent_wide(host), *wide_port = agent_wide(port);
    int fd = -1, code = WSAEHOSTUNREACH;
    if (wide_host && wide_port && WSAStartup(MAKEWORD(2, 2), &library) == 0)
        code = GetAddrInfoW(wide_host, wide_port, &(ADDRINFOW){.ai_socktype = SOCK_STREAM}, &found);
    for (const ADDRINFOW *at = found; at && fd < 0; at = at->ai_next)
        fd = connect_to(at, &code);
    *error = !found                    ? "Name or service not known"
             : code == WSAECONNREFUSED ? "Connection refused"
             : code == WSAETIMEDOUT    ? "Connection timed out"
                                       : "The host cannot be reached";
    if (found)
        FreeAddrInfoW(found);
    free(wide_host);
    free(wide_port);
    return fd;
}

size_t agent_send(int fd, const char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        int sent = send(socket_of(fd), bytes + done, (int)min(size - done, 1 << 16), 0);
        if (sent >= 0) {
            done += sent;
        } else if (WSAGetLastError() != WSAEWOULDBLOCK) {
            errno = EPIPE;
            break;
        } else if (!wait_for(fd, true, PATIENCE_SECONDS * 1000)) {
            errno = ETIMEDOUT;
            break;
        }
    }
    return done;
}

/* A shutdown does not end a wait, but the next recv sees it. */
bool agent_receive(int fd, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        wait_for(fd, false, 200);
        int got = recv(socket_of(fd), (char *)bytes + done, (int)min(size - done, 1 << 16), 0);
        if (got == 0 || (got < 0 && WSAGetLastError() != WSAEWOULDBLOCK))
            return false;
        done += got > 0 ? got : 0;
    }
    return true;
}

int agent_duplicate_socket(int fd)
{
    WSAPROTOCOL_INFOW original;
    errno = EMFILE;
    return WSADuplicateSocketW(socket_of(fd), GetCurrentProcessId(), &original) == 0
               ? open_socket(original.iAddressFamily, &original)
               : -1;
}

void agent_close_socket(int fd)
{
    closesocket(socket_of(fd));
}

void agent_disconnect(int fd)
{
    shutdown(socket_of(fd), SD_BOTH);
    agent_close_socket(fd);
}
#endif
