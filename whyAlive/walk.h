/* One walk of the heap that counts each object once, and tags few of them. The caller writes the
 * callback for references, which decides what to follow and in which group each object counts. */
#ifndef WALK_H
#define WALK_H

#include "pending.h"
#include "types.h"

/* What is known of a tagged object. The tag is the mark's number. The first marks are those of the
 * classes. */
struct mark {
    jlong size;
    uint32_t group;
    uint32_t height;     /* of the pending stack, when the walk accepted the object */
    uint32_t weight;     /* for how many of its group the object stands; 0 if it is no sample */
    uint32_t from, link; /* of a crowd's sample: the node and the link that first led there */
    bool is_accepted, is_counted;
    bool is_pinned; /* one of its JNI global references is the agent's own: see hidden.c */
};

struct walk {
    const struct types *types;
    jvmtiEnv *jvmti; /* of this walk alone, because disposing of it drops all its tags at once */
    void *context;   /* for the callback */
    int64_t longest_pause, deadline;
    struct pending pending;
    struct mark *marks;
    struct group *groups; /* at first one for each class, with the class's number */
    size_t mark_count, mark_room, group_count, group_room;
    size_t fewest_marks;
    size_t first_cost; /* the marks and groups that the walk cannot do without */

    struct agent_amount total;
    uint32_t visiting; /* the group of the object whose references are being reported */
    jlong visiting_tag;
    uint64_t steps; /* callbacks so far */
    int64_t locals; /* for the callback: how many lasting local variables it has met */
    bool is_past_stacks, is_in_virtual_thread, has_virtual_threads;
    bool is_cut_short; /* by longest_pause */
    bool failed;
};

bool walk_init(struct walk *walk, const struct types *types, JNIEnv *jni, int64_t longest_pause);
void walk_finish(struct walk *walk);

/* FollowReferences. The callback's data is the walk. False on failure, but not if the walk was cut
 * short. */
bool walk_run(struct walk *walk, JNIEnv *jni, jvmtiHeapReferenceCallback on_reference,
              void *context);

/* Call this first for each reference. It counts the referrer when its visit begins. If the result
 * is false, abort the walk. */
bool walk_step(struct walk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
               jlong referrer_class_tag, const jlong *referrer_tag);
/* Is this reference one of the agent's own, which is no root of the program's? Ask once. */
bool walk_owns_root(struct walk *walk, jvmtiHeapReferenceKind kind, jlong tag);
/* Accepts the object, and gives the callback's result. An object that has a mark counts in the
 * mark's group, and any other in `group`. */
jint walk_follow(struct walk *walk, uint32_t type, jlong size, jlong *tag, uint32_t group);

/* For any heap callback: has the pause become too long? walk_run starts the clock itself. */
void walk_start_clock(struct walk *walk);
bool walk_is_overdue(struct walk *walk);

/* These two return the new number, or 0 on failure. */
jlong walk_add_mark(struct walk *walk, struct mark mark);
uint32_t walk_add_group(struct walk *walk);
/* Can the walk afford marks and groups that it could do without? */
bool walk_has_room(const struct walk *walk);

#endif
