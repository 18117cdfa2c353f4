/* Findings: each is told once, as it happens, and counted from then on. */
#include <stdlib.h>

#include "report/report.h"

enum {
    MOST_LINES = 8
};

/* Findings are alike if all of these are the same. */
struct key {
    const struct rule *rule;
    const char *name, *library;
    const void *place;
};

struct finding {
    const struct rule *rule;
    const char *name, *library;
    char *message;
    struct agent_text place;       /* holds the lines */
    const char *lines[MOST_LINES]; /* the call, and then its callers */
    int line_count;
    int64_t count;
    bool is_for_report; /* not told so far, and gone after the next report */
};

/* Its holder never calls the JVM, so any callback may wait for it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table findings;
static _Atomic bool has_any;

static void write_finding(struct agent_text *out, const struct finding *found)
{
    const struct agent_cell cells[] = {
        AGENT_STRING("kind", found->rule->kind),
        AGENT_STRING("name", found->name),
        AGENT_STRING("library", found->library),
        AGENT_STRING("caller", found->lines[0]),
        AGENT_STRINGS("called_from", found->lines + 1, found->line_count - 1),
        AGENT_NUMBER("count", found->count),
        AGENT_STRING("message", found->message),
        AGENT_STRING("rule", found->rule->text),
        AGENT_STRING("mend", found->rule->mend),
        AGENT_STRING("#type", found->rule->is_advice ? "advice" : "finding"),
        {0},
    };
    agent_write_record(out, found->rule->is_advice ? "advice" : "finding",
                       "jvmtiCheck: {#type} ({kind}): {message}\n"
                       "    In:   {library}, {caller}\n"
                       "[          called from {called_from:\n          called from }\n]"
                       "    Rule: {rule}\n"
                       "    Mend: {mend}\n",
                       cells);
}

/* In JSON a finding is one record, whose count is known only at the end. Until then the file ends
 * with a draft of those records, in case the JVM hangs or crashes. */
static void tell(const struct finding *found)
{
    struct agent_text out = {0};
    if (agent_format() == AGENT_TEXT) {
        write_finding(&out, found);
        agent_emit(&out);
        return;
    }
    for (struct finding *each = agent_table_first(&findings); each; each = agent_table_next(each))
        write_finding(&out, each);
    if (!agent_emit_draft(&out))
        agent_warn("%s In %s, %s", found->message, found->library, found->lines[0]);
}

static struct key key_of(const struct rule *rule, const char *name, struct place place)
{
    return (struct key){rule, name, place.environment->library, place_identity(&place)};
}

static struct finding *find_or_add(const struct rule *rule, const char *name,
                                   const struct place *place)
{
    const struct key key = key_of(rule, name, *place);
    return agent_table_put(&findings, &key, sizeof key, sizeof(struct finding));
}

AGENT_VPRINTF(5)
static void fill_in(struct finding *found, const struct rule *rule, const char *name,
                    const struct place *place, const char *format, va_list args)
{
    char message[1024];
    vsnprintf(message, sizeof message, format, args);
    *found = (struct finding){.rule = rule,
                              .name = name,
                              .library = place->environment->library,
                              .message = agent_strdup(message)};
    place_describe(place, &found->place);
    char *rest = found->place.bytes, *line;
    while (found->line_count < MOST_LINES && (line = strsep(&rest, "\n")) && *line)
        found->lines[found->line_count++] = line;
    if (found->line_count == 0)
        found->lines[found->line_count++] = "";
    if (!rule->is_advice)
        has_any = true;
}

void finding(const struct rule *rule, const char *name, struct place place, const char *format, ...)
{
    agent_lock(&lock);
    struct finding *found = find_or_add(rule, name, &place);
    if (found && found->count == 0) {
        place_add_callers(&place);
        va_list args;
        va_start(args, format);
        fill_in(found, rule, name, &place, format, args);
        va_end(args);
    }
    if (found && ++found->count == 1)
        tell(found);
    agent_unlock(&lock);
}

void finding_for_report(const struct rule *rule, const char *name, struct place place,
                        int64_t count, const char *format, ...)
{
    agent_lock(&lock);
    struct finding *found = find_or_add(rule, name, &place);
    if (found && found->count == 0) {
        va_list args;
        va_start(args, format);
        fill_in(found, rule, name, &place, format, args);
        va_end(args);
        found->is_for_report = true;
    }
    if (found)
        found->count += count;
    agent_unlock(&lock);
}

char *place_for_finding(const struct rule *rule, const struct call *call, const struct place *other)
{
    const struct key key = key_of(rule, call->function->name, place_of(call));
    agent_lock(&lock);
    bool is_known = agent_table_find(&findings, &key, sizeof key) != NULL;
    agent_unlock(&lock);
    struct agent_text lines = {0}, joined = {0};
    if (!is_known)
        place_describe(other, &lines);
    char *rest = lines.bytes, *line;
    for (int i = 0; i < 3 && (line = strsep(&rest, "\n")) && *line; i++)
        agent_appendf(&joined, "%s%s", i > 0 ? ", called from " : "", line);
    agent_text_finish(&lines);
    return joined.bytes;
}

bool findings_exist(void)
{
    return has_any;
}

/* In text, a line for each finding with its count. */
static void write_summary(struct agent_text *out, bool is_at_exit)
{
    int64_t count = 0;
    for (struct finding *each = agent_table_first(&findings); each; each = agent_table_next(each))
        count += !each->rule->is_advice;
    const char *layout = count == 1                 ? "jvmtiCheck: 1 finding\n"
                         : count > 1 || !is_at_exit ? "jvmtiCheck: {findings} findings\n"
                                                    : NULL;
    agent_begin_record(out, "summary");
    libraries_write(out, is_at_exit ? NULL : "[jvmtiCheck: checked {libraries:, }\n]");
    agent_write_cells(out, layout, (struct agent_cell[]){AGENT_NUMBER("findings", count), {0}});
    agent_end(out);
    for (struct finding *each = agent_table_first(&findings); each; each = agent_table_next(each)) {
        if (!each->rule->is_advice && agent_format() == AGENT_TEXT)
            agent_line(out, "%10lld x %s: %s, in %s, %s", (long long)each->count, each->rule->kind,
                       each->name, each->library, each->lines[0]);
    }
}

void findings_report(struct agent_text *out, bool is_at_exit)
{
    agent_lock(&lock);
    agent_emit_draft(&(struct agent_text){0});
    for (struct finding *each = agent_table_first(&findings); each; each = agent_table_next(each)) {
        if (each->is_for_report || !is_at_exit || agent_format() != AGENT_TEXT)
            write_finding(out, each);
    }
    write_summary(out, is_at_exit);
    for (struct finding *each = agent_table_first(&findings), *next; each; each = next) {
        next = agent_table_next(each);
        if (each->is_for_report) {
            free(each->message);
            agent_text_finish(&each->place);
            agent_table_remove(&findings, each);
        }
    }
    agent_unlock(&lock);
}
