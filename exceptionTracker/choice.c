#include "choice.h"

static jvmtiEnv *jvmti;
static struct agent_point *classes;
static struct agent_filter *filter;

bool choice_start(jvmtiEnv *env, const char *class_list, struct agent_filter *methods)
{
    jvmti = env;
    filter = methods;
    return agent_filter_init(filter) &&
           agent_points_init(&classes, "class", class_list, AGENT_POINT_CLASS);
}

void choice_stop(JNIEnv *jni)
{
    agent_points_finish(&classes, jni);
    if (filter)
        agent_filter_finish(filter);
    filter = NULL;
}

static bool is_of_wanted_class(JNIEnv *jni, jobject exception)
{
    if (!classes)
        return true;
    bool wanted = false;
    for (jclass klass = (*jni)->GetObjectClass(jni, exception), super; klass; klass = super) {
        wanted |= agent_points_match(classes, jvmti, jni, klass, NULL);
        super = (*jni)->GetSuperclass(jni, klass);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    return wanted;
}

char *choice_signature(JNIEnv *jni, jobject exception)
{
    return is_of_wanted_class(jni, exception)
               ? agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, exception))
               : NULL;
}

/* exclude= is about the method that throws. include= is about its callers too, since what a program
 * gets wrong is often thrown by a library. */
bool choice_passes(const struct agent_frame *frames, size_t count)
{
    const struct agent_filter excludes = {.exclude = filter->exclude};
    bool included = count == 0; /* cannot be told */
    for (size_t i = 0; i < count; i++) {
        const struct agent_method *method = frames[i].method;
        if (i == 0 && !agent_filter_method(&excludes, method->class_name, method->name))
            return false;
        included |= agent_filter_method(filter, method->class_name, method->name);
    }
    return included && agent_frames_pass(frames, count);
}

void choice_check(JNIEnv *jni)
{
    agent_check_filter(jni, filter);
    if (classes) /* this makes an error of each class that is not loaded */
        agent_points_match_loaded(classes, jvmti, jni, NULL);
}
