/* Classes, and places in them, by the names that a user types. */
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_output.h"
#include "agent_points.h"
#include "agent_report.h"
#include "agent_stacks.h"
#include "agent_words.h"
#include "jvm/internal.h"
#include "options/objects.h"

enum {
    MOST_GAPS = 4
};

struct agent_point_state {
    _Atomic(const struct agent_site *) sites; /* only ever added to, so readers need no lock */
    _Atomic int64_t count;
    _Atomic int32_t nearest_line;
    atomic_bool has_class, has_told_lack;
    _Atomic(char *) lack; /* what to say of the first class that lacked the member */
    _Atomic(const char *) gaps[MOST_GAPS], declined;
};

static void use_dots(char *name)
{
    for (; *name && *name != '('; name++) { /* a descriptor keeps its slashes */
        if (*name == '/')
            *name = '.';
    }
}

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
    use_dots(name);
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
    point->private_state = agent_calloc(1, sizeof *point->private_state);
    if (!point->class_name || !point->private_state)
        return false;
    return split(point, forms) ||
           agent_fail("Option %s needs %s, not \"%.100s\"", option,
                      forms & AGENT_POINT_CLASS  ? "a class"
                      : forms & AGENT_POINT_LINE ? "CLASS:LINE or CLASS.METHOD"
                                                 : "CLASS.FIELD",
                      item);
}

bool agent_points_init(struct agent_point **points, const char *option, const char *list, int forms)
{
    char *copy = agent_strdup(list ? list : "");
    bool ok = copy != NULL;
    *points = NULL;
    for (char *item = copy, *rest; ok && item; item = rest) {
        if ((rest = strchr(item, ';')))
            *rest++ = '\0';
        item = agent_trim(item);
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
        const struct agent_site *site =
            jni && point->private_state ? agent_point_sites(point) : NULL;
        for (const struct agent_site *next; site; site = next) {
            next = site->next;
            (*jni)->DeleteWeakGlobalRef(jni, site->klass);
            free((void *)site);
        }
        *points = point->next;
        if (point->private_state)
            free(point->private_state->lack);
        free(point->private_state);
        free(point->class_name);
        free(point->name);
        free(point);
    }
}

const char *agent_after_typed_name(const char *typed, const char *name)
{
    for (; *typed; typed++, name++) {
        bool is_separator = *typed == '.' && (*name == '/' || *name == '$');
        if (*typed != *name && !is_separator && !(*typed == '-' && *name == '_'))
            return NULL;
    }
    return name;
}

bool agent_point_names(const struct agent_point *point, const char *class_name)
{
    const char *rest = agent_after_typed_name(point->class_name, class_name);
    if (!rest || !*rest)
        return rest != NULL;
    if (point->line) /* NAME__init has the top-level forms of a compiled Clojure namespace */
        return *rest == '$' || strcmp(rest, "__init") == 0;
    /* The constructor of a Scala or Kotlin object's class is not what the user means. */
    return point->member && *point->member != '<' && is_object_suffix(rest);
}

/* True if some class lacks the point's member, and no class has it. Says so the first time. */
static bool tell_lack(struct agent_point *point)
{
    const char *lack = point->private_state->lack;
    if (!lack || agent_point_sites(point))
        return false;
    if (!atomic_exchange(&point->private_state->has_told_lack, true))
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
        point->private_state->has_class = true;
        any = true;
        if (found && (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            found(jni, point, klass);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        if (point->private_state->lack && !may_have_companion(jvmti, klass))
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
    return true;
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
    while (!atomic_compare_exchange_strong(&point->private_state->sites, &copy->next, copy))
        continue;
    return true;
}

const struct agent_site *agent_point_sites(const struct agent_point *point)
{
    return point->private_state->sites;
}

void agent_point_lacks(struct agent_point *point, const char *what, const char *nearest)
{
    struct agent_text message = {0};
    char *none = NULL;
    agent_appendf(&message, "%s has no %s %s", point->class_name, what, point->member);
    if (nearest)
        agent_appendf(&message, " (the nearest is %s)", nearest);
    if (message.failed ||
        !atomic_compare_exchange_strong(&point->private_state->lack, &none, message.bytes))
        agent_text_finish(&message);
}

void agent_point_offer_line(struct agent_point *point, int32_t line)
{
    int32_t best = point->private_state->nearest_line;
    /* Of two that are as near, the later one: that is where the program goes next. */
    while ((!best || 2 * abs(line - point->line) - (line > best) < 2 * abs(best - point->line)) &&
           !atomic_compare_exchange_strong(&point->private_state->nearest_line, &best, line))
        continue;
}

static const char *simple_name(const char *name)
{
    const char *last = name;
    for (; *name; name++) {
        if (*name == '.' || *name == '$')
            last = name + 1;
    }
    return last;
}

/* The simple name counts most, since the package may be wrong or left out. */
static int class_distance(const char *typed, const char *known)
{
    int simple = agent_word_distance(simple_name(typed), simple_name(known));
    while (*typed && *typed == *known) /* agent_word_distance reads only the start of a word */
        typed++, known++;
    return 100 * simple + agent_word_distance(typed, known);
}

static void explain_class(const struct agent_point *point, jvmtiEnv *jvmti, JNIEnv *jni)
{
    char *nearest = NULL;
    int best = INT_MAX;
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        char *name = agent_class_name(jvmti, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
        if (name)
            use_dots(name);
        int distance = name && *name != '[' ? class_distance(point->class_name, name) : INT_MAX;
        if (distance < best) {
            free(nearest);
            nearest = name;
            best = distance;
        } else {
            free(name);
        }
    }
    agent_release(jvmti, classes);
    if (nearest && !agent_point_names(point, nearest))
        agent_report_error("no class %s is loaded so far (the nearest is %s)", point->class_name,
                           nearest);
    else
        agent_report_error("the class %s is not in use so far", point->class_name);
    free(nearest);
}

static bool is_found(const struct agent_point *point)
{
    return point->member || point->line ? agent_point_sites(point) != NULL
                                        : point->private_state->has_class;
}

void agent_points_explain(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni)
{
    for (struct agent_point *point = points; point; point = point->next) {
        const char *lack = point->private_state->lack;
        int line = point->private_state->nearest_line;
        if (is_found(point))
            continue;
        if (lack)
            agent_report_error("%s", lack);
        else if (!point->private_state->has_class || !point->line)
            explain_class(point, jvmti, jni);
        else if (line)
            agent_report_error(
                "no code at %s in the classes loaded so far (the nearest line is %d)", point->name,
                line);
        else
            agent_report_error("%s has no line numbers: compile it with -g, or name a method",
                               point->class_name);
    }
}

bool agent_point_count(struct agent_point *point, int64_t max)
{
    return ++point->private_state->count <= max;
}

void agent_point_misses(struct agent_point *point, const char *what)
{
    for (int i = 0; i < MOST_GAPS; i++) {
        const char *there = NULL;
        if (atomic_compare_exchange_strong(&point->private_state->gaps[i], &there, what) ||
            there == what)
            return;
    }
}

void agent_point_decline(struct agent_point *point, const char *reason)
{
    point->private_state->declined = reason;
}

void agent_write_identity(struct agent_text *out, const char *key, jvmtiEnv *jvmti, JNIEnv *jni,
                          jobject object)
{
    jint hash = 0;
    char digits[9];
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *signature = agent_class_signature(jvmti, klass);
    char *name = signature ? agent_type_name(signature) : NULL;
    (*jni)->DeleteLocalRef(jni, klass);
    AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &hash));
    snprintf(digits, sizeof digits, "%x", (unsigned)hash);
    if (agent_format() == AGENT_JSON) {
        agent_json_open(out, key, '{');
        agent_json_class(out, name);
        agent_json_text(out, "hash", digits);
        agent_json_close(out, '}');
    } else {
        agent_append_name(out, name ? name : "unknown", "");
        agent_appendf(out, "@%s", digits);
    }
    free(name);
    free(signature);
}

void agent_write_thread_here(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                             jint depth)
{
    char *name = agent_thread_name(jvmti, jni, thread);
    struct agent_stack_table *table = agent_stack_table_create(1);
    if (agent_format() == AGENT_JSON)
        agent_json_text(out, "thread", name);
    else
        agent_line(out, " in thread \"%s\"", name ? name : "");
    agent_write_stack(out, table ? agent_stack_here(table, jvmti, jni, depth, NULL) : NULL);
    agent_stack_table_destroy(table);
    free(name);
}

static void write_json_point(struct agent_text *out, const struct agent_point *point, int64_t max)
{
    const struct agent_point_state *state = point->private_state;
    const char *declined = state->declined;
    int64_t count = state->count;
    agent_json_open(out, NULL, '{');
    agent_json_text(out, "name", point->name);
    agent_json_bool(out, "found", is_found(point));
    if (declined || !is_found(point)) {
        agent_json_text(out, "count", NULL);
        agent_json_text(out, "left_out", NULL);
    } else {
        agent_json_number(out, "count", count);
        agent_json_number(out, "left_out", count > max ? count - max : 0);
    }
    agent_json_text(out, "declined", declined);
    agent_json_open(out, "not_counted", '[');
    for (int i = 0; i < MOST_GAPS && state->gaps[i]; i++)
        agent_json_text(out, NULL, state->gaps[i]);
    agent_json_close(out, ']');
    agent_json_close(out, '}');
}

static void write_text_point(struct agent_text *out, const struct agent_point *point,
                             const char *events, int64_t max)
{
    const struct agent_point_state *state = point->private_state;
    int64_t count = state->count;
    if (!is_found(point))
        agent_line(out, "%s: not found", point->name);
    else if (state->declined)
        agent_line(out, "%s: cannot be counted: %s", point->name, state->declined);
    else if (count > max)
        agent_line(out, "%s: %" PRId64 " %s, %" PRId64 " left out by max=%" PRId64, point->name,
                   count, events, count - max, max);
    else
        agent_line(out, "%s: %" PRId64 " %s", point->name, count, events);
    for (int i = 0; i < MOST_GAPS && state->gaps[i]; i++)
        agent_line(out, "    Not counted: %s", state->gaps[i]);
}

void agent_points_report(struct agent_text *out, const struct agent_point *points,
                         const char *cause, const char *events, int64_t max)
{
    if (agent_format() != AGENT_JSON) {
        for (const struct agent_point *point = points; point; point = point->next)
            write_text_point(out, point, events, max);
        return;
    }
    agent_json_begin(out, "report");
    agent_json_text(out, "cause", cause);
    agent_json_open(out, "points", '[');
    for (const struct agent_point *point = points; point; point = point->next)
        write_json_point(out, point, max);
    agent_json_close(out, ']');
    agent_json_end(out);
}
