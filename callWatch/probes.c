#include "probes.h"
#include "bytecode.h"
#include "variables.h"

#define OBJECT "Ljava/lang/Object;"

static const struct agent_path *conditions;

static void call_hook(struct classfile_site *site, const char *name, const char *descriptor)
{
    classfile_call(site, instrument_hook_name(), name, descriptor);
}

/* The hook takes a value as an Object or as a long. Converts the value that was just pushed, and
 * returns whether it is an Object. */
static bool convert(struct classfile_site *site, char type)
{
    if (type == 'L' || type == '[')
        return true;
    if (type != 'J')
        call_hook(site, "bits", type == 'F' ? "(F)J" : type == 'D' ? "(D)J" : "(I)J");
    return false;
}

static bool has_every_variable(const struct variables *variables)
{
    for (const struct agent_path *path = conditions; path; path = path->next) {
        if (variables_find(variables, path->variable) == NO_VARIABLE)
            return false;
    }
    return true;
}

/* Leaves a boolean on the stack: is the call wanted, for all that its arguments tell? */
static void push_tests(struct classfile_site *site, const struct watch *watch,
                       const struct variables *variables)
{
    classfile_push_int(site, has_every_variable(variables));
    int number = 0;
    for (const struct agent_path *path = conditions; path; path = path->next, number++) {
        int index = variables_find(variables, path->variable);
        if (index < 0)
            continue;
        classfile_push_argument(site, index);
        bool is_object = convert(site, variables->items[index].type);
        classfile_push_int(site, watch->id);
        classfile_push_int(site, number);
        classfile_push_int(site, index);
        call_hook(site, "test", is_object ? "(Z" OBJECT "III)Z" : "(ZJIII)Z");
    }
    if (watch->is_inherited) {
        classfile_push_argument(site, 0);
        classfile_push_int(site, watch->id);
        call_hook(site, "testReceiver", "(Z" OBJECT "I)Z");
    }
}

static void pass_argument(struct classfile_site *site, uint8_t local, int index, char type)
{
    classfile_push_argument(site, index);
    bool is_object = convert(site, type);
    classfile_push_object_local(site, local);
    classfile_push_int(site, index);
    call_hook(site, "pass", is_object ? "(" OBJECT OBJECT "I)V" : "(J" OBJECT "I)V");
}

/* Each watch of a method has one local variable, which holds the call. */
static void probe_entry(void *context, struct classfile_site *site)
{
    const struct watched_method *method = context;
    classfile_declare_objects(site, method->count);
    for (uint8_t local = 0; local < method->count; local++) {
        struct watch *watch = method->watches[local];
        const struct variables *variables = variables_of(watch, site);
        if (!variables) {                /* memory ran out */
            classfile_push_object(site); /* an entry has no object, so this pushes null */
            classfile_set_object_local(site, local);
            continue;
        }
        push_tests(site, watch, variables);
        classfile_push_int(site, watch->id);
        classfile_push_int(site, variables->count);
        call_hook(site, "begin", "(ZII)" OBJECT);
        classfile_set_object_local(site, local);
        for (int index = variables->is_constructor ? 1 : 0; index < variables->count; index++)
            pass_argument(site, local, index, variables->items[index].type);
        classfile_push_object_local(site, local);
        call_hook(site, "enter", "(" OBJECT ")V");
    }
}

/* The verifier lets a constructor pass `this` on only after its super() call. */
static void probe_initialised(void *context, struct classfile_site *site)
{
    const struct watched_method *method = context;
    for (uint8_t local = 0; local < method->count; local++)
        pass_argument(site, local, 0, 'L');
}

static void probe_return(void *context, struct classfile_site *site)
{
    const struct watched_method *method = context;
    char type = *cf_result_type(site->method->descriptor);
    for (uint8_t local = 0; local < method->count; local++) {
        classfile_push_result(site);
        const char *descriptor = type == 'V'           ? "(" OBJECT ")V"
                                 : convert(site, type) ? "(" OBJECT OBJECT ")V"
                                                       : "(J" OBJECT ")V";
        classfile_push_object_local(site, local);
        call_hook(site, "returned", descriptor);
    }
}

static void probe_throw(void *context, struct classfile_site *site)
{
    const struct watched_method *method = context;
    for (uint8_t local = 0; local < method->count; local++) {
        classfile_push_object(site);
        classfile_push_object_local(site, local);
        call_hook(site, "threw", "(" OBJECT OBJECT ")V");
    }
}

const struct classfile_probes *probes_for(const struct agent_path *its_conditions)
{
    static const struct classfile_probes probes = {
        .on_entry = probe_entry,
        .on_initialised = probe_initialised,
        .on_return = probe_return,
        .on_throw = probe_throw,
    };
    conditions = its_conditions;
    return &probes;
}
