/* Classes, and places in them, by the names that a user types. */
#include <stdatomic.h>
#include <stdlib.h>

#include "agent.h"
#include "options/internal.h"

/* Cuts the line or member from class_name, which starts as the whole item. */
static bool split(struct agent_point *point, int forms)
{
    char *name = point->class_name, *colon = strrchr(name, ':'), *dot = strrchr(name, '.');
    if (colon) {
        int64_t line = 0;
        *colon = '\0';
        if (!agent_read_quantity(colon + 1, agent_no_units, &line) || line < 1 || line > UINT16_MAX)
            return false;
        point->line = (int32_t)line;
        return *name && forms & AGENT_POINT_LINE;
    }
    if (forms & AGENT_POINT_CLASS)
        return true;
    if (!dot)
        return false;
    *dot = '\0';
    point->member = dot + 1;
    return *name && *point->member;
}

static bool add_point(struct agent_point **end, const char *option, const char *item, int forms)
{
    char *name = agent_modified_utf8(item);
    if (!name)
        return false;
    for (char *at = name; *at && *at != '('; at++) /* a descriptor keeps its slashes */
        *at = (char)(*at == '/' ? '.' : *at);
    for (; *end; end = &(*end)->next) {
        if (strcmp((*end)->name, name) == 0) { /* given twice */
            free(name);
            return true;
        }
    }
    struct agent_point *point = *end = agent_calloc(1, sizeof *point);
    if (!point) {
        free(name);
        return false;
    }
    point->name = name;
    point->class_name = agent_strdup(name);
    if (!point->class_name)
        return false;
    return split(point, forms) ||
           agent_fail("Option %s needs %s, not \"%.100s\"", option,
                      forms & AGENT_POINT_CLASS    ? "a class"
                      : forms & AGENT_POINT_LINE   ? "CLASS:LINE or CLASS.METHOD"
                      : forms & AGENT_POINT_METHOD ? "CLASS.METHOD"
                                                   : "CLASS.FIELD",
                      item);
}

bool agent_points_init(struct agent_point **points, const char *option, const char *list, int forms)
{
    char *copy = agent_strdup(list ? list : "");
    bool ok = copy != NULL;
    agent_points_finish(points, NULL);
    for (char *rest = copy; ok && rest;) {
        const char *item = agent_trim(strsep(&rest, ";"));
        ok = !*item || add_point(points, option, item, forms);
    }
    free(copy);
    if (!ok)
        agent_points_finish(points, NULL);
    return ok;
}

void agent_points_finish(struct agent_point **points, JNIEnv *jni)
{
    for (struct agent_point *point; (point = *points);) {
        const struct agent_site *site = jni ? point->sites : NULL;
        for (const struct agent_site *older; site; site = older) {
            older = site->older;
            (*jni)->DeleteWeakGlobalRef(jni, site->klass);
            free((void *)site);
        }
        *points = point->next;
        free(point->lack);
        free(point->class_name);
        free(point->name);
        free(point);
    }
}

/* True if some class lacks the point's member, and no class has it. Says so the first time. */
static bool tell_lack(struct agent_point *point)
{
    const char *lack = point->lack;
    if (!lack || point->sites)
        return false;
    if (!atomic_exchange(&point->has_told_lack, true))
        agent_warn("%s", lack);
    return true;
}

/* In another language than Java, a member may be in a companion class that loads a moment later. */
static bool may_have_companion(jvmtiEnv *jvmti, jclass klass)
{
    char *source;
    if ((*jvmti)->GetSourceFileName(jvmti, klass, &source) != JVMTI_ERROR_NONE)
        return false;
    const char *suffix = strrchr(source, '.');
    bool may = suffix && (strcmp(suffix, ".scala") == 0 || strcmp(suffix, ".kt") == 0);
    agent_release(jvmti, source);
    return may;
}

bool agent_points_match(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                        agent_point_found *found)
{
    bool any = false;
    char *name = agent_class_name(jvmti, klass);
    for (struct agent_point *point = points; name && point; point = point->next) {
        if (!agent_point_names(point, name))
            continue;
        point->has_class = true;
        any = true;
        if (found && (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            found(jni, point, klass);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        if (point->lack && !may_have_companion(jvmti, klass))
            tell_lack(point);
    }
    free(name);
    return any;
}

bool agent_points_match_loaded(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni,
                               agent_point_found *found)
{
    jint count, status;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (AGENT_OK((*jvmti)->GetClassStatus(jvmti, classes[i], &status)) &&
            status & JVMTI_CLASS_STATUS_PREPARED)
            agent_points_match(points, jvmti, jni, classes[i], found);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(jvmti, classes);
    for (struct agent_point *point = points; point; point = point->next) {
        if (tell_lack(point))
            return agent_fail("Cannot start with %s", point->name);
    }
    if (!agent_starting_up())
        agent_points_explain(points, jni);
    return true;
}

/* Takes the sites of unloaded classes out of the chain, and returns how many are left. Another
 * thread may be reading such a site, so it is not freed. */
static int64_t prune(struct agent_site *kept, JNIEnv *jni)
{
    int64_t count = 1;
    for (const struct agent_site *site; (site = kept->next);) {
        if ((*jni)->IsSameObject(jni, site->klass, NULL)) {
            kept->next = site->next;
        } else {
            kept = (struct agent_site *)site;
            count++;
        }
    }
    return count;
}

bool agent_point_add_site(struct agent_point *point, JNIEnv *jni, struct agent_site site)
{
    struct agent_site *copy = agent_calloc(1, sizeof *copy);
    site.klass = copy ? (*jni)->NewWeakGlobalRef(jni, site.klass) : NULL;
    if (!agent_check_jni(jni, "remember a class") || !site.klass) {
        free(copy);
        return false;
    }
    *copy = site;
    const struct agent_site *newest = point->sites;
    do
        copy->next = copy->older = newest;
    while (!atomic_compare_exchange_weak(&point->sites, &newest, copy));
    /* Each time that the chain has doubled. Meanwhile the count is negative, so no other thread
     * prunes. */
    if (point->adds_until_pruning-- == 0)
        point->adds_until_pruning = prune(copy, jni);
    return true;
}

void agent_point_lacks(struct agent_point *point, const char *what, const char *nearest)
{
    struct agent_text message = {0};
    char *none = NULL;
    agent_appendf(&message, "%s has no %s %s", point->class_name, what, point->member);
    if (nearest)
        agent_appendf(&message, " (the nearest is %s)", nearest);
    if (message.failed || !atomic_compare_exchange_strong(&point->lack, &none, message.bytes))
        agent_text_finish(&message);
}

void agent_point_misses(struct agent_point *point, const char *what)
{
    for (int i = 0; i < AGENT_POINT_GAPS; i++) {
        const char *there = NULL;
        if (atomic_compare_exchange_strong(&point->gaps[i], &there, what) || there == what)
            return;
    }
}
