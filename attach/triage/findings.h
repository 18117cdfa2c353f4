/* A list of what stands out in the evidence. */
#ifndef FINDINGS_H
#define FINDINGS_H

#include "places.h"

struct finding {
    double weight;           /* how many threads' worth of time it takes */
    struct agent_text lines; /* what it is, and then where, in lines that are indented */
    char *next;              /* the agent and the options of the command to type next */
    const char *next_shows;  /* what that command is for */
    const char *method;      /* of its place, or NULL; lasts as long as the evidence */
};

struct findings {
    struct finding *items;
    size_t count, capacity;
    struct agent_table deadlocked; /* the methods in which threads are deadlocked */
};

/* Adds a finding, whose address lasts until the next is added. Takes over `next`. */
struct finding *findings_add(struct findings *findings, double weight, char *next,
                             const char *next_shows);
/* Puts the heaviest first. */
void findings_sort(struct findings *findings);
void findings_finish(struct findings *findings);

void finding_add_frame(struct finding *finding, const char *before, const struct frame *frame);
/* Adds the place's frame, and the method of a library or the JDK that it has called. */
void finding_add_place(struct finding *finding, const struct place *place);
/* "AGENT OPTIONS,under=METHOD", for a shell. The caller frees it. */
char *command_under(const char *agent, const char *options, const char *method);
/* The same with at=, which needs a whole name: CLASS.METHOD stands in for NULL or an odd name. */
char *command_at(const char *agent, const char *options, const char *method);

#endif
