/* The options, in the syntax of the original Elephant Tracks. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "trace/trace.h"

struct options {
    const char *trace_file, *names_file;
    struct trace_format format;
    bool zip, verbose, engage_callbacks, count_calls, count_bytecodes;
};

/* Set in the OnLoad phase, and then never changed. */
extern struct options options;

/* Logs a failure. The option help ends the process. */
bool options_read(const char *args);

#endif
