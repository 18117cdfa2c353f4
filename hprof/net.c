#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "agent_stream.h"
#include "hprof.h"
#include "net.h"

enum {
    CONNECT_SECONDS = 10,
    HEAD_SIZE = 9,
    LONGEST_BODY = 6,
};

struct listener {
    int fd; /* its own, so that a run can stop while the listener reads */
    uint64_t run;
};

static int socket_fd = -1; /* shut down at the stop, which wakes the listener */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next three */
static uint64_t current_run;
static struct command offered;
static bool has_offer;

static int connect_to(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, address->ai_socktype | SOCK_CLOEXEC, 0);
    struct timeval limit = {.tv_sec = CONNECT_SECONDS};
    if (fd < 0 || (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
                   connect(fd, address->ai_addr, address->ai_addrlen) == 0 &&
                   fcntl(fd, F_SETFL, O_NONBLOCK) == 0))
        return fd;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    errno = cause;
    return -1;
}

struct agent_stream *net_connect(const char *address)
{
    const char *colon = strrchr(address, ':');
    char *end;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end || colon == address) {
        options_reject("Option net needs host:port");
        return NULL;
    }
    char *host = agent_strdup(address);
    if (!host)
        return NULL;
    host[colon - address] = '\0';
    struct addrinfo *found = NULL;
    int error =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    free(host);
    for (const struct addrinfo *at = found; at && socket_fd < 0; at = at->ai_next)
        socket_fd = connect_to(at);
    int fd = socket_fd < 0 ? -1 : fcntl(socket_fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        agent_fail("Cannot connect to %s: %s", address,
                   error ? gai_strerror(error) : strerror(errno));
    if (found)
        freeaddrinfo(found);
    struct agent_stream *stream = fd < 0 ? NULL : agent_stream_adopt(fd, address);
    if (!stream)
        net_stop();
    return stream;
}

static bool receive(int fd, uint8_t *bytes, size_t size)
{
    while (size > 0) {
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        ssize_t got = read(fd, bytes, size);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            return false;
        bytes += got > 0 ? got : 0;
        size -= got > 0 ? got : 0;
    }
    return true;
}

static uint32_t get(const uint8_t *bytes, int size)
{
    uint32_t value = 0;
    while (size-- > 0)
        value = value << 8 | *bytes++;
    return value;
}

/* The size that a command's body must have. -1 for what is no command. */
static int body_size(int tag, int control)
{
    if (tag == COMMAND_SITES || tag == COMMAND_SAMPLES)
        return 6;
    if (tag != COMMAND_CONTROL)
        return tag >= COMMAND_COLLECT && tag < COMMAND_CONTROL ? 0 : -1;
    if (control == CONTROL_SAMPLING_ON || control == CONTROL_SAMPLING_OFF)
        return 2 + ID_SIZE;
    if (control == CONTROL_SET_DEPTH)
        return 4;
    return control >= CONTROL_TRACKING_ON && control < CONTROL_SET_DEPTH ? 2 : -1;
}

/* False when the peer has no more to say. */
static bool read_command(int fd, struct command *command)
{
    uint8_t head[HEAD_SIZE], body[LONGEST_BODY] = {0};
    *command = (struct command){0};
    if (!receive(fd, head, 1) || head[0] == COMMAND_GOODBYE)
        return false;
    if (head[0] < COMMAND_COLLECT || head[0] > COMMAND_CONTROL)
        return true;
    if (!receive(fd, head + 1, HEAD_SIZE - 1))
        return false;
    uint32_t size = get(head + 5, 4);
    if (size <= LONGEST_BODY && !receive(fd, body, size))
        return false;

    command->flags = get(body, 2);
    if ((int64_t)size == body_size(head[0], command->flags))
        command->tag = head[0];
    command->argument = get(body + 2, size == 4 ? 2 : 4);
    memcpy(&command->cutoff, &command->argument, sizeof command->cutoff);
    return true;
}

/* False if the listener's run has stopped. */
static bool offer(const struct listener *listener, const struct command *command)
{
    pthread_mutex_lock(&lock);
    bool current = listener->run == current_run;
    if (current) {
        offered = *command;
        has_offer = true;
    }
    pthread_mutex_unlock(&lock);
    return current;
}

bool net_take(struct command *command)
{
    pthread_mutex_lock(&lock);
    bool taken = has_offer;
    *command = offered;
    has_offer = false;
    pthread_mutex_unlock(&lock);
    return taken;
}

static void exit_jvm(JNIEnv *jni)
{
    jclass system = (*jni)->FindClass(jni, "java/lang/System");
    jmethodID method = system ? (*jni)->GetStaticMethodID(jni, system, "exit", "(I)V") : NULL;
    if (method)
        (*jni)->CallStaticVoidMethod(jni, system, method, 0);
    agent_check_jni(jni, "exit");
}

/* Whatever counts live objects needs one, asked for or not. */
static bool needs_collection(const struct command *command)
{
    return command->tag == COMMAND_COLLECT || command->tag == COMMAND_HEAP_DUMP ||
           command->tag == COMMAND_SITES || command->tag == COMMAND_HEAP_SUMMARY ||
           (command->tag == COMMAND_CONTROL && command->flags == CONTROL_CLEAR_SITES);
}

/* Collecting and exiting are done here, outside the report, for which the JVM's exit would wait. */
static void JNICALL run_listener(jvmtiEnv *env, JNIEnv *jni, void *argument)
{
    struct listener *listener = argument;
    struct command command;
    while (read_command(listener->fd, &command)) {
        command.collected = needs_collection(&command) && agent_force_collection();
        if (!offer(listener, &command))
            break;
        if (command.tag == COMMAND_EXIT)
            exit_jvm(jni);
        agent_report(jni);
        if (command.tag == 0)
            break;
    }
    close(listener->fd);
    free(listener);
}

bool net_start(jthread thread)
{
    struct listener *listener = agent_calloc(1, sizeof *listener);
    if (!listener)
        return false;
    *listener = (struct listener){fcntl(socket_fd, F_DUPFD_CLOEXEC, 0), current_run};
    if (listener->fd < 0)
        agent_fail("Cannot listen to %s: %s", settings.net, strerror(errno));
    else if (AGENT_OK((*jvmti)->RunAgentThread(jvmti, thread, run_listener, listener,
                                               JVMTI_THREAD_NORM_PRIORITY)))
        return true;
    else
        close(listener->fd);
    free(listener);
    return false;
}

void net_stop(void)
{
    pthread_mutex_lock(&lock);
    current_run++;
    has_offer = false;
    pthread_mutex_unlock(&lock);
    if (socket_fd >= 0) {
        shutdown(socket_fd, SHUT_RDWR);
        close(socket_fd);
    }
    socket_fd = -1;
}
