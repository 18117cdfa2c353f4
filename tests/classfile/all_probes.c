#include "all_probes.h"
#include "bytecode.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"

static void push_label(struct classfile_site *site, const char *kind, const char *detail)
{
    char label[4096];
    snprintf(label, sizeof label, "%s %s.%s%s%s", kind, site->method->class_name,
             site->method->name, *detail ? " " : "", detail);
    classfile_push_string(site, label);
}

/* The object is reached in another way for each position among the arguments, so take turns. */
static void record(const char *hooks, struct classfile_site *site, const char *kind,
                   const char *detail)
{
    if (!site->has_object) {
        push_label(site, kind, detail);
        classfile_call(site, hooks, "plain", "(" STRING ")V");
    } else if (site->bci % 3 == 0) {
        classfile_push_object(site);
        push_label(site, kind, detail);
        classfile_call(site, hooks, "first", "(" OBJECT STRING ")V");
    } else if (site->bci % 3 == 1) {
        push_label(site, kind, detail);
        classfile_push_object(site);
        classfile_call(site, hooks, "second", "(" STRING OBJECT ")V");
    } else {
        classfile_push_int(site, (int32_t)site->bci * 100);
        push_label(site, kind, detail);
        classfile_push_object(site);
        classfile_call(site, hooks, "third", "(I" STRING OBJECT ")V");
    }
}

static void record_allocation(const char *hooks, struct classfile_site *site, const char *kind)
{
    char detail[2048];
    const char *file = site->method->source_file;
    snprintf(detail, sizeof detail, "%s/%u @%u %s:%d", site->type, site->dimensions, site->bci,
             file ? file : "?", classfile_line(site));
    record(hooks, site, kind, detail);
}

static void record_invoke(const char *hooks, struct classfile_site *site, const char *kind)
{
    char detail[2048];
    const struct classfile_member *callee = &site->member;
    snprintf(detail, sizeof detail, "%s.%s%s", callee->class_name ? callee->class_name : "",
             callee->name, callee->descriptor);
    record(hooks, site, kind, detail);
}

/* A method with a reference among its parameters keeps the last such in a local of the probes'.
 * The other methods have no such local, since their stack map frames are written in another way. */
static bool keeps_argument(const struct classfile_site *site)
{
    const char *descriptor = site->method->descriptor;
    return strcspn(descriptor, "L[") < strcspn(descriptor, ")");
}

static void record_kept(const char *hooks, struct classfile_site *site, const char *kind,
                        const char *detail)
{
    if (!keeps_argument(site))
        return;
    classfile_push_object_local(site, 0);
    push_label(site, kind, detail);
    classfile_call(site, hooks, "first", "(" OBJECT STRING ")V");
}

static void keep_argument(const char *hooks, struct classfile_site *site)
{
    char kinds[CLASSFILE_MAX_VALUES], names[2048] = "";
    classfile_arguments(site, kinds);
    size_t last_reference = 0;
    for (size_t i = 0; kinds[i]; i++) {
        const char *name = classfile_argument_name(site, i);
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i > 0 ? "," : "", name ? name : "?");
        last_reference = kinds[i] == 'L' ? i : last_reference;
    }
    assert(!classfile_argument_name(site, strlen(kinds)));
    classfile_declare_objects(site, 1);
    classfile_push_argument(site, last_reference);
    classfile_set_object_local(site, 0);
    record_kept(hooks, site, "arguments", names);
}

static void record_result(const char *hooks, struct classfile_site *site)
{
    static const char *const types[] = {"I", "J", "F", "D", OBJECT}; /* by opcode */
    classfile_push_result(site);
    if (site->opcode == OP_RETURN)
        return;
    char descriptor[64];
    snprintf(descriptor, sizeof descriptor, "(%s" STRING ")V", types[site->opcode - OP_IRETURN]);
    push_label(site, "result", "");
    classfile_call(site, hooks, "first", descriptor);
}

static void on_entry(void *hooks, struct classfile_site *site)
{
    record(hooks, site, "entry", site->method->descriptor);
    if (keeps_argument(site))
        keep_argument(hooks, site);
}

static void on_initialised(void *hooks, struct classfile_site *site)
{
    classfile_push_argument(site, 0);
    push_label(site, "initialised", site->method->descriptor);
    classfile_call(site, hooks, "initialised", "(" OBJECT STRING ")V");
}

static void on_return(void *hooks, struct classfile_site *site)
{
    record(hooks, site, "return", site->method->descriptor);
    record_result(hooks, site);
    record_kept(hooks, site, "kept-at-return", "");
}

static void on_throw(void *hooks, struct classfile_site *site)
{
    record(hooks, site, "throw", site->method->descriptor);
    record_kept(hooks, site, "kept-at-throw", "");
}

static void on_new(void *hooks, struct classfile_site *site)
{
    record_allocation(hooks, site, "new");
}

static void on_constructed(void *hooks, struct classfile_site *site)
{
    record_allocation(hooks, site, "constructed");
}

static void on_array(void *hooks, struct classfile_site *site)
{
    record_allocation(hooks, site, "array");
}

static void before_invoke(void *hooks, struct classfile_site *site)
{
    record_invoke(hooks, site, "before");
}

static void after_invoke(void *hooks, struct classfile_site *site)
{
    record_invoke(hooks, site, "after");
}

static void on_store(void *hooks, struct classfile_site *site)
{
    classfile_push_holder(site);
    classfile_push_index(site);
    classfile_push_object(site);
    push_label(site, "store", site->member.name ? site->member.name : "[]");
    classfile_call(site, hooks, "store", "(" OBJECT "I" OBJECT STRING ")V");
}

struct classfile_probes all_probes(char *hook_class)
{
    return (struct classfile_probes){
        .context = hook_class,
        .on_entry = on_entry,
        .on_initialised = on_initialised,
        .on_return = on_return,
        .on_throw = on_throw,
        .on_new = on_new,
        .on_constructed = on_constructed,
        .on_array = on_array,
        .before_invoke = before_invoke,
        .after_invoke = after_invoke,
        .on_store = on_store,
    };
}
