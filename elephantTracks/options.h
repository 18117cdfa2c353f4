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

enum options_result {
    OPTIONS_GOOD,
    OPTIONS_BAD, /* the cause is logged */
    OPTIONS_HELPED,
};

enum options_result options_read(const char *args);

#endif
