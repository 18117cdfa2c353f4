/* One swap, and what is said of it. */
#ifndef REPORT_H
#define REPORT_H

#include "files.h"

/* Two arrays of `count` items: what RedefineClasses takes, and where each came from. */
struct swap {
    jvmtiClassDefinition *definitions;
    struct class_file **files;
    jint count;
    int64_t not_loaded; /* changed files whose class no loader has */
};

void write_swap(struct agent_text *out, const struct swap *swap);
/* `culprit` may be NULL. The refusal is also logged: as an error, or else as a warning. */
void write_refusal(struct agent_text *out, const struct class_file *culprit, jvmtiError error,
                   bool is_error);

#endif
