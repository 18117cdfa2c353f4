/* net=: the socket, and the commands that its peer may send. */
#ifndef HPROF_NET_H
#define HPROF_NET_H

#include "agent.h"

enum command_tag {
    COMMAND_COLLECT = 1,
    COMMAND_HEAP_DUMP,
    COMMAND_SITES,
    COMMAND_HEAP_SUMMARY,
    COMMAND_EXIT,
    COMMAND_TRACES,
    COMMAND_SAMPLES,
    COMMAND_CONTROL,
    COMMAND_GOODBYE = 0xFF,
};

enum control {
    CONTROL_TRACKING_ON = 1,
    CONTROL_TRACKING_OFF,
    CONTROL_SAMPLING_ON,
    CONTROL_SAMPLING_OFF,
    CONTROL_CLEAR_SAMPLES,
    CONTROL_CLEAR_SITES,
    CONTROL_SET_DEPTH,
};

struct command {
    int tag;        /* 0 for what is no command */
    uint16_t flags; /* or the control */
    float cutoff;
    uint32_t argument; /* of a control: a thread's id, or a depth */
    bool collected;    /* a collection has just been forced for it */
};

/* NULL on failure, which is logged. */
struct agent_stream *net_connect(const char *address);
/* Starts the listener, a new Thread, which calls agent_report for each command. */
bool net_start(jthread thread);
/* During that report: gives the command. False if there is none. */
bool net_take(struct command *command);
void net_stop(void);

#endif
