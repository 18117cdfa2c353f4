/* Follows a path, such as order.lines[2].price, from its variable to its end. */
#include <stdlib.h>

#include "agent_options.h"
#include "values/paths.h"

static void explain_step(const struct reader *reader, struct path *path, struct step *step,
                         const struct position *at)
{
    JNIEnv *jni = reader->jni;
    char *nearest = NULL, *type = agent_name_type(reader, at->type, at->value);
    if (step->name && is_reference(at->type)) {
        jclass klass = (*jni)->GetObjectClass(jni, at->value.l);
        struct field_walk walk = {.klass = klass};
        while (agent_next_field(reader, &walk))
            agent_keep_nearest(&nearest, step->name, walk.field->name);
        agent_field_walk_finish(reader, &walk);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    if (type && step->name)
        agent_note_problem(path, &step->check, nearest, "%s has no field %s", type, step->name);
    else if (type)
        agent_note_problem(path, &step->check, NULL,
                           "[%d] needs an array or a list of the JDK's, not %s", (int)step->index,
                           type);
    free(nearest);
    free(type);
}

/* Takes the step to an element, or to the size. An element beyond the end is null. */
static bool enter_collection(const struct reader *reader, const struct step *step,
                             const struct layout *layout, struct position *at)
{
    JNIEnv *jni = reader->jni;
    struct items items = {.skip = step->index, .wanted = step->name ? 0 : 1};
    if ((*jni)->PushLocalFrame(jni, ITEM_REFERENCES) != JNI_OK)
        return false;
    bool is_taken =
        agent_read_items(reader, at->value.l, layout, &items) && (step->name || items.is_list);
    if (is_taken && step->name)
        *at = (struct position){'J', {.j = items.size}, NULL};
    else if (is_taken)
        *at = items.count ? (struct position){items.type, items.values[0], NULL}
                          : (struct position){'L', {.l = NULL}, NULL};
    bool has_object = is_taken && is_reference(at->type);
    jobject kept = (*jni)->PopLocalFrame(jni, has_object ? at->value.l : NULL);
    if (has_object)
        at->value.l = kept;
    return is_taken;
}

static bool take_step(const struct reader *reader, const struct step *step, struct position *at)
{
    JNIEnv *jni = reader->jni;
    jobject object = at->value.l;
    struct known_class spare, *known = agent_know_class(reader, object, at->holder, &spare);
    if (known->field) {
        *at = (struct position){known->type,
                                agent_get_field(jni, NULL, object, known->field, known->type),
                                known == &spare ? NULL : known};
        return true;
    }
    if (step->asks_size && known->layout->shape == STRING && at->type != AGENT_IDENTITY) {
        *at = (struct position){'I', {.i = (*jni)->GetStringLength(jni, object)}, NULL};
        return true;
    }
    return (!step->name || step->asks_size) && enter_collection(reader, step, known->layout, at);
}

bool agent_follow_path(struct path *path, jvmtiEnv *jvmti, JNIEnv *jni, struct position *at)
{
    for (struct step *step = path->steps; step < path->steps + path->step_count; step++) {
        const struct reader reader = {jvmti, jni, &step->classes};
        if (is_reference(at->type) && !at->value.l) {
            if (!step->has_met_null) /* written only once, since many threads read it */
                step->has_met_null = true;
            return true; /* a path through null is null */
        }
        if (!is_reference(at->type) || !take_step(&reader, step, at)) {
            if (is_undecided(&step->check))
                explain_step(&reader, path, step, at);
            return false;
        }
        note_success(&step->check);
    }
    return true;
}

static bool passes_hidden_name(const struct path *path)
{
    for (int i = 0; i < path->step_count; i++) {
        if (path->steps[i].name && agent_hides(path->steps[i].name))
            return true;
    }
    return agent_hides(path->head.variable);
}

void agent_write_path(struct agent_text *out, struct agent_path *head, jvmtiEnv *jvmti, JNIEnv *jni,
                      char type, jvalue value)
{
    struct path *path = (struct path *)head;
    struct position at = {type, value, NULL};
    if ((*jni)->PushLocalFrame(jni, 2 * MOST_STEPS + 8) != JNI_OK)
        return;
    if (!is_remark(type) && !agent_follow_path(path, jvmti, jni, &at))
        at.type = AGENT_MISSING;
    else if (passes_hidden_name(path))
        at.type = AGENT_HIDDEN;
    agent_write_variable(out, head->text, jvmti, jni, at.type, at.value);
    (*jni)->PopLocalFrame(jni, NULL);
}
