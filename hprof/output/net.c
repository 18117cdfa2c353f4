#include <stdlib.h>
#include <string.h>

#include "net.h"
#include "options.h"
#include "records.h"
#include "system/system.h"

enum {
    HEAD_SIZE = 9,
    LONGEST_BODY = 6,
};

/* The listener may still be reading when its run stops, so the last of the two closes the socket.
 */
static struct connection {
    int socket;
    _Atomic int users;
} * connection;
static struct agent_worker *listener;

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards the next two */
static struct command offered;
static bool has_offer;

static void release(struct connection *shared)
{
    if (--shared->users == 0) {
        system_close(shared->socket);
        free(shared);
    }
}

static bool send_bytes(const void *bytes, size_t size)
{
    return system_send(connection->socket, bytes, size);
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
    const char *error = NULL;
    int socket = system_connect(host, colon + 1, &error);
    free(host);
    if (socket < 0) {
        agent_fail("Cannot connect to %s: %s", address, error);
        return NULL;
    }
    if (!(connection = agent_calloc(1, sizeof *connection))) {
        system_close(socket);
        return NULL;
    }
    *connection = (struct connection){socket, .users = 1};
    struct agent_stream *stream =
        agent_stream_open(&(struct agent_target){address, .send = send_bytes});
    if (!stream)
        net_stop();
    return stream;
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
    if (!system_receive(fd, head, 1) || head[0] == COMMAND_GOODBYE)
        return false;
    if (head[0] < COMMAND_COLLECT || head[0] > COMMAND_CONTROL)
        return true;
    if (!system_receive(fd, head + 1, HEAD_SIZE - 1))
        return false;
    uint32_t size = get(head + 5, 4);
    if (size <= LONGEST_BODY && !system_receive(fd, body, size))
        return false;

    command->flags = get(body, 2);
    if ((int64_t)size == body_size(head[0], command->flags))
        command->tag = head[0];
    command->argument = get(body + 2, size == 4 ? 2 : 4);
    memcpy(&command->cutoff, &command->argument, sizeof command->cutoff);
    return true;
}

/* False if the listener's run has stopped. */
static bool offer(const struct agent_worker *worker, const struct command *command)
{
    agent_lock(&lock);
    bool current = !agent_worker_cancelled(worker);
    if (current) {
        offered = *command;
        has_offer = true;
    }
    agent_unlock(&lock);
    return current;
}

bool net_take(struct command *command)
{
    agent_lock(&lock);
    bool taken = has_offer;
    *command = offered;
    has_offer = false;
    agent_unlock(&lock);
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

/* Every command that counts live objects needs a collection first, even if the peer has not asked
 * for one. */
static bool needs_collection(const struct command *command)
{
    return command->tag == COMMAND_COLLECT || command->tag == COMMAND_HEAP_DUMP ||
           command->tag == COMMAND_SITES || command->tag == COMMAND_HEAP_SUMMARY ||
           (command->tag == COMMAND_CONTROL && command->flags == CONTROL_CLEAR_SITES);
}

/* Collecting and exiting are done here, outside the report, for which the JVM's exit would wait. */
static void run_listener(struct agent_worker *worker, JNIEnv *jni, void *argument)
{
    struct connection *shared = argument;
    struct command command;
    while (read_command(shared->socket, &command)) {
        command.collected = needs_collection(&command) && agent_force_collection(jni);
        if (!offer(worker, &command))
            break;
        if (command.tag == COMMAND_EXIT)
            exit_jvm(jni);
        agent_report(jni);
        if (command.tag == 0)
            break;
    }
    release(shared);
}

bool net_start(jthread thread)
{
    connection->users++;
    listener =
        agent_worker_start(jvmti, thread, JVMTI_THREAD_NORM_PRIORITY, run_listener, connection);
    if (!listener)
        connection->users--;
    return listener != NULL;
}

void net_stop(void)
{
    agent_lock(&lock);
    agent_worker_cancel(&listener);
    has_offer = false;
    agent_unlock(&lock);
    if (connection) {
        system_shut_down(connection->socket); /* which wakes the listener */
        release(connection);
    }
    connection = NULL;
}
