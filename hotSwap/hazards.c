/* Finds the changes that the JVM would accept, but that the program's live state would not survive.
 * Compares outlines, and knows no JVMTI. */
#include <classfile_constants.h>

#include "outline.h"

/* State that a compiler keeps in static fields, and that its code reaches by number. The methods
 * that fill the fields have run, and a swap does not run them again. */
static const struct {
    const char *field, *filler; /* how their names begin */
    const char *reason;
} tables[] = {
    {"$SwitchMap$", "<clinit>", "the cases of a switch on an enum were added, removed or moved"},
    {"$EnumSwitchMapping$", "<clinit>",
     "the cases of a `when` on an enum were added, removed or moved"},
    {"$callSiteArray", "$createCallSiteArray", "Groovy calls were added, removed or changed"},
    {"$const$", "__$swapInit", "a number that Groovy keeps as a constant changed"},
    {"symbol$", "<clinit>", "a Scala symbol changed"},
    {"reflPoly$Cache", "reflMethod$Method", "a Scala call on a structural type changed"},
    {"const__", "<clinit>", "the vars or constants that a Clojure function uses changed"},
};

/* A lambda or an anonymous class. A compiler numbers these in the order of the source, and a live
 * object runs whatever code has its number. A hash is 0 where it is not known. */
struct numbered {
    const struct relative *owner; /* the lambda's class, or the class itself; NULL with no file */
    const char *name, *descriptor;
    struct traits {
        uint64_t body, context;
        uint64_t makers; /* the bodies of the methods that make its objects */
    } before, after;
};

struct numbered_list {
    struct numbered *at;
    size_t count, capacity;
};

static bool has_member(const struct outline *outline, const char *prefix)
{
    for (size_t i = 0; i < outline->member_count; i++)
        if (agent_starts_with(outline->members[i].name, prefix))
            return true;
    return false;
}

static uint64_t bodies_of(const struct outline *outline, const char *prefix)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < outline->member_count; i++)
        if (agent_starts_with(outline->members[i].name, prefix))
            sum += outline->members[i].body;
    return sum;
}

static const struct relative *relative_named(const struct family *family, const char *name)
{
    for (size_t i = 0; i < family->count; i++)
        if (strcmp(family->relatives[i].after->name, name) == 0)
            return &family->relatives[i];
    return NULL;
}

static bool is_covered(const struct relative *one, struct agent_text *why)
{
    if (!has_member(one->before, "$jacoco") || has_member(one->after, "$jacoco"))
        return false;
    agent_appendf(why, "another agent, JaCoCo, added members to the class as it loaded, and the "
                       "file lacks them. Leave the class out of JaCoCo with its option excludes=");
    return true;
}

static bool changes_table(const struct relative *one, struct agent_text *why)
{
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        if (has_member(one->before, tables[i].field) &&
            bodies_of(one->before, tables[i].filler) != bodies_of(one->after, tables[i].filler)) {
            agent_appendf(why, "%s, and the running program keeps the table of the old ones",
                          tables[i].reason);
            return true;
        }
    }
    return false;
}

static bool lacks_switch_table(const struct family *family, const struct relative *one,
                               struct agent_text *why)
{
    const char *table = one->after->switch_table;
    if (!table || one->before->switch_cases == one->after->switch_cases ||
        relative_named(family, table))
        return false;
    const char *slash = strrchr(table, '/');
    agent_appendf(why,
                  "a switch on an enum changed, and the file with its table, %s.class, is "
                  "not in the directory",
                  slash ? slash + 1 : table);
    return true;
}

/* A method reference or a running call may still need a method that the new version lacks. */
static bool breaks_method(const struct family *family, const struct relative *one,
                          struct agent_text *why)
{
    for (size_t i = 0; i < one->before->member_count; i++) {
        const struct member *old = &one->before->members[i];
        const struct member *now = outline_member(one->after, old->name, old->descriptor);
        if (!old->is_method || (now && now->suspensions == old->suspensions))
            continue;
        if (now && old->suspensions)
            agent_appendf(why,
                          "the suspending calls in %s, or the variables kept across them, changed, "
                          "and a suspended coroutine would resume in the wrong state",
                          old->name);
        else if (!now && is_lambda_method(old->name))
            agent_appendf(why,
                          "the lambda %s was removed or renumbered, or captures other variables, "
                          "and its live objects would fail",
                          old->name);
        else if (!now && family->may_lose_methods &&
                 (old->access & (JVM_ACC_PRIVATE | JVM_ACC_SYNTHETIC)) == JVM_ACC_PRIVATE)
            agent_appendf(why, "the method %s was removed, or its signature changed", old->name);
        else
            continue;
        return true;
    }
    return false;
}

/* Before Java 11, a nested class reaches a private member through a method such as access$100. */
static bool renumbers_accessors(const struct relative *one, struct agent_text *why)
{
    for (size_t i = 0; i < one->before->member_count; i++) {
        const struct member *old = &one->before->members[i];
        const struct member *now = agent_starts_with(old->name, "access$")
                                       ? outline_member(one->after, old->name, old->descriptor)
                                       : NULL;
        for (size_t k = 0; now && now->body != old->body && k < one->after->member_count; k++) {
            if (one->after->members[k].body == old->body) {
                agent_appendf(why,
                              "the accessors of private members were renumbered (%s is now %s), "
                              "and a running call would reach the wrong member",
                              old->name, one->after->members[k].name);
                return true;
            }
        }
    }
    return false;
}

static bool is_same_method(const struct member *a, const struct member *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->descriptor, b->descriptor) == 0;
}

/* Are these two different variables? An edit above a variable changes the variable's slot, and an
 * edit of its value changes its origin. So they count as different only if both the slot and the
 * origin differ, and the old variable still exists in the new version. */
static bool is_other_variable(const struct outline *after, struct variable old, struct variable now)
{
    if (old.slot == now.slot || old.origin == now.origin)
        return false;
    for (size_t i = 0; i < after->variable_count; i++)
        if (after->variables[i].method == now.method && after->variables[i].origin == old.origin)
            return true;
    return false;
}

static const struct creation *same_creation(const struct outline *in, const struct creation *old)
{
    for (size_t i = 0; i < in->creation_count; i++) {
        const struct creation *now = &in->creations[i];
        if (strcmp(now->name, old->name) == 0 && is_same_method(now->method, old->method))
            return now;
    }
    return NULL;
}

/* A lambda's object holds its captured values by position. */
static bool changes_captures(const struct relative *one, struct agent_text *why)
{
    for (size_t i = 0; i < one->before->creation_count; i++) {
        const struct creation *old = &one->before->creations[i];
        const struct creation *now = same_creation(one->after, old);
        for (size_t k = 0; now && k < old->capture_count && k < now->capture_count; k++) {
            if (is_other_variable(one->after, old->captures[k], now->captures[k])) {
                agent_appendf(why,
                              "the lambda %s captures other variables, or in another order, and "
                              "its live objects hold the old ones",
                              old->name);
                return true;
            }
        }
    }
    return false;
}

static uint64_t body_of(const struct outline *outline, const struct numbered *item)
{
    if (!outline || !item->descriptor)
        return outline ? outline->body : 0;
    const struct member *method = outline_member(outline, item->name, item->descriptor);
    return method ? method->body : 0;
}

/* Finds or adds the entry for what a creation in the class `maker` makes. */
static struct numbered *entry_for(struct numbered_list *list, const struct family *family,
                                  const struct relative *maker, const struct creation *made)
{
    const struct relative *owner = made->descriptor ? maker : relative_named(family, made->name);
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].owner == owner && strcmp(list->at[i].name, made->name) == 0)
            return &list->at[i];
    if (!agent_grow(&list->at, &list->capacity, list->count + 1, sizeof *list->at))
        return NULL;
    struct numbered *item = &list->at[list->count++];
    *item = (struct numbered){.owner = owner, .name = made->name, .descriptor = made->descriptor};
    item->before.body = body_of(owner ? owner->before : NULL, item);
    item->after.body = body_of(owner ? owner->after : NULL, item);
    return item;
}

static bool list_numbered(struct numbered_list *list, const struct family *family)
{
    for (size_t i = 0; i < 2 * family->count; i++) {
        const struct relative *maker = &family->relatives[i / 2];
        const struct outline *version = i % 2 ? maker->after : maker->before;
        for (size_t k = 0; version && k < version->creation_count; k++) {
            const struct creation *made = &version->creations[k];
            if (strcmp(made->name, version->name) == 0)
                continue; /* a singleton makes itself */
            struct numbered *item = entry_for(list, family, maker, made);
            if (!item)
                return false;
            struct traits *traits = i % 2 ? &item->after : &item->before;
            traits->context += made->context;
            traits->makers += made->method->body;
        }
    }
    return true;
}

/* Has the code of `from`, or the statement that creates `from`, moved to the number of `to`? It is
 * no move if an edit only makes one of the two equal to the other, and the other is unchanged. */
static bool has_moved(const struct numbered *from, const struct numbered *to)
{
    bool is_context_moved = from->before.context && from->before.context == to->after.context &&
                            from->before.context != from->after.context &&
                            to->before.context != to->after.context;
    bool is_body_moved = from->before.body && from->before.body == to->after.body &&
                         from->before.body != from->after.body && to->before.body != to->after.body;
    /* If `to` is not loaded, its old code is unknown, and may always have been what the code of
     * `from` was. Assume so if the methods that create the two are unchanged, and create them in
     * different statements. */
    bool is_twin = !to->before.body && to->before.makers == to->after.makers &&
                   from->before.makers == from->after.makers &&
                   from->before.context != to->before.context;
    return is_context_moved || (is_body_moved && !is_twin);
}

/* A class with no file stays as it is, so its number matters even if it is not loaded. */
static bool number_matters(const struct numbered *item)
{
    return !item->owner || item->owner->is_in_use;
}

static const struct relative *find_renumbering(const struct family *family, struct agent_text *why)
{
    struct numbered_list list = {0};
    const struct relative *culprit = NULL;
    if (!list_numbered(&list, family)) {
        agent_appendf(why, "there is no memory to compare it with the loaded class");
        culprit = family->relatives;
    }
    for (size_t i = 0; i < list.count && !culprit; i++) {
        for (size_t k = 0; k < list.count && !culprit; k++) {
            const struct numbered *from = &list.at[i], *to = &list.at[k];
            if (!from->descriptor != !to->descriptor || !has_moved(from, to) ||
                !(number_matters(from) || number_matters(to)))
                continue;
            const char *old = strrchr(from->name, '/'), *now = strrchr(to->name, '/');
            agent_appendf(why,
                          "%s were renumbered (%s is now %s), and their live objects would run "
                          "each other's code",
                          from->descriptor ? "lambdas" : "anonymous classes",
                          old ? old + 1 : from->name, now ? now + 1 : to->name);
            culprit = from->owner ? from->owner : family->relatives;
        }
    }
    free(list.at);
    return culprit;
}

const struct relative *find_hazard(const struct family *family, struct agent_text *why)
{
    const struct relative *end = family->relatives + family->count;
    for (const struct relative *one = family->relatives; one < end; one++)
        if (one->before && is_covered(one, why))
            return one;
    const struct relative *renumbered = find_renumbering(family, why);
    if (renumbered)
        return renumbered;
    for (const struct relative *one = family->relatives; one < end; one++)
        if (one->before && one->is_in_use &&
            (changes_table(one, why) || lacks_switch_table(family, one, why) ||
             breaks_method(family, one, why) || renumbers_accessors(one, why) ||
             changes_captures(one, why)))
            return one;
    return NULL;
}
