/* What summary.c gathers and page.c draws. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include "agent_table.h"
#include "agent_text.h"

enum {
    CURVE_POINTS = 512,
    LIFETIME_CLASSES = 33, /* class n holds lifetimes below 4 to the n, and not in an earlier one */
};

/* The two clocks by which a lifetime is measured. */
enum clock {
    TICKS,
    BYTES,
    CLOCKS
};

/* The objects of one type, or one site. */
struct group {
    char *name;  /* with the trace's descriptors, for the text */
    char *label; /* as in source code, for the page */
    uint64_t objects, bytes, deaths;
    double lifetimes; /* of those that died, in ticks */
};

struct summary {
    const char *path;
    uint64_t records;
    bool has_letter[26];       /* is there a record of each kind, from A on? */
    const struct method *main; /* the first method of that name to be entered, or NULL */
    const char *gaps[4];       /* what the numbers miss for lack of a kind of record; then NULL */
    uint64_t now[CLOCKS];
    struct group all;
    struct agent_table types, sites; /* of groups, with the most bytes first */
    uint64_t live_bytes, peak_bytes;
    uint64_t peak_time[CLOCKS]; /* when the peak was first reached */
    uint64_t lifetimes[CLOCKS][LIFETIME_CLASSES];

    /* The most live bytes in each stretch of 1 << curve_shift ticks. */
    uint64_t curve[CURVE_POINTS];
    int curve_shift;
};

static inline double lifetime_limit(int class)
{
    double root = (double)(UINT64_C(1) << class);
    return root * root;
}

/* The number of classes up to the last that is not empty. */
static inline int lifetime_classes(const uint64_t counts[LIFETIME_CLASSES])
{
    int count = LIFETIME_CLASSES;
    while (count > 0 && counts[count - 1] == 0)
        count--;
    return count;
}

void write_page(struct agent_text *out, const struct summary *summary, size_t max_rows);

#endif
