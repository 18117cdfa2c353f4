/* Which calls of Hook.java go where. */
#include <classfile_constants.h>
#include <string.h>

#include "options.h"
#include "record/points.h"
#include "rewriting.h"

/* These begin on one thread and end on another, so they can be on neither's stack. */
static const struct agent_filter frameless = {
    .include = "java.lang.VirtualThread.mount;java.lang.VirtualThread.unmount;"
               "java.lang.VirtualThread.switchTo;java.lang.VirtualThread$VThreadContinuation",
};

/* The JDK's generated reflection classes. The JVM looks up the names in these classes in their
 * loader's parent, so a probe in such a class cannot name the class itself. They have no fields, so
 * only the probe in their constructor would need the name. */
static const struct agent_filter accessors = {
    .include = "sun.reflect.Generated;jdk.internal.reflect.Generated",
};

static struct classfile_member member_of(const struct classfile_method *method)
{
    return (struct classfile_member){method->class_name, method->name, method->descriptor};
}

static void declared(void *context, const struct classfile_method *method)
{
    struct rewriting *rewriting = context;
    if (!rewriting->type)
        rewriting->type = types_expect(rewriting->load, method->class_name);
    struct type *type = rewriting->type;
    if (!type)
        return;
    type->was_offered = true;
    if (method->access & JVM_ACC_NATIVE)
        natives_declare(type, !rewriting->load->loader, method);
    else if (method->access & JVM_ACC_ABSTRACT)
        names_method(&type->members, method);
}

/* Unsafe's own stores are seen where they are called, since the JIT may skip their code. */
static bool select_method(void *context, const struct classfile_method *method)
{
    static const struct agent_filter all;
    struct rewriting *rewriting = context;
    if (!rewriting->type)
        return false;
    struct classfile_member member = member_of(method);
    rewriting->method = names_method(&rewriting->type->members, method);
    bool changes_threads =
        *method->name != '<' && agent_filter_method(&frameless, method->class_name, method->name);
    rewriting->has_frame = !changes_threads &&
                           !member_is(member, "java/lang/VirtualThread", "run") &&
                           !member_is(member, "java/lang/Object", "<init>");
    return instrument_selects(&all, method) && !invokes_is_store(member);
}

static void enter_constructor(const struct rewriting *rewriting, struct classfile_site *site)
{
    struct point point = {.method = rewriting->method};
    if (agent_filter_class(&accessors, site->method->class_name))
        point.type = rewriting->type;
    else
        classfile_push_class(site);
    emit_call_with(site, "enterConstructor", point.type ? "(I)V" : "(" OBJECT "I)V",
                   points_add(point));
}

static void on_entry(void *context, struct classfile_site *site)
{
    struct rewriting *rewriting = context;
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_arguments(site, kinds);
    bool is_static = site->method->access & JVM_ACC_STATIC;
    bool holds_receiver = rewriting->has_frame && !is_static && kinds[0] == 'L';
    uses_begin(&rewriting->uses, site,
               holds_receiver && !(options.format.letters & TRACE_BIT('R')));

    if (member_is(member_of(site->method), "java/lang/Object", "<init>")) {
        classfile_push_argument(site, 0);
        emit_call_with(site, "born", "(" OBJECT "I)V", rewriting->method);
    } else if (kinds[0] == 'U') {
        enter_constructor(rewriting, site);
        emit_uses(site, kinds, 1, classfile_push_argument);
    } else if (rewriting->has_frame) {
        emit_entry(site, rewriting->method, is_static, kinds, classfile_push_argument);
    } else {
        emit_uses(site, kinds, 0, classfile_push_argument);
    }
    if (member_is(member_of(site->method), "java/lang/Shutdown", "halt"))
        emit_call(site, "exiting", "()V");
}

static void on_return(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    if (rewriting->has_frame)
        emit_call_with(site, "exit", "(I)V", rewriting->method);
    if (member_is(member_of(site->method), "java/lang/Shutdown", "shutdown"))
        emit_call(site, "exiting", "()V");
}

/* With the exception pushed. */
static void report_exception(const struct rewriting *rewriting, struct classfile_site *site,
                             char letter)
{
    classfile_push_int(site, (int32_t)rewriting->method);
    emit_call_with(site, "exception", "(" OBJECT "II)V", letter);
}

static void on_throw(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    if (!rewriting->has_frame)
        return;
    classfile_push_int(site, (int32_t)rewriting->method);
    classfile_rethrow(site, instrument_hook_name(), "thrown",
                      "(Ljava/lang/Throwable;I)Ljava/lang/Throwable;");
}

static void on_handler(void *context, struct classfile_site *site)
{
    classfile_push_object(site);
    report_exception(context, site, 'H');
}

static bool is_between(uint8_t opcode, int first, int last)
{
    return first <= opcode && opcode <= last;
}

static enum trace_count access_of(const struct classfile_site *site)
{
    uint8_t opcode = site->opcode;
    bool is_field = is_between(opcode, JVM_OPC_getstatic, JVM_OPC_putfield);
    bool is_reference = is_field ? strchr("L[", *site->member.descriptor) != NULL
                                 : opcode == JVM_OPC_aaload || opcode == JVM_OPC_aastore;
    if (opcode == JVM_OPC_putstatic || opcode == JVM_OPC_putfield ||
        is_between(opcode, JVM_OPC_iastore, JVM_OPC_sastore))
        return is_reference ? TRACE_REFERENCE_WRITES : TRACE_WRITES;
    if (is_field || is_between(opcode, JVM_OPC_iaload, JVM_OPC_saload))
        return is_reference ? TRACE_REFERENCE_READS : TRACE_READS;
    return TRACE_BYTECODES;
}

static void before_instruction(void *context, struct classfile_site *site)
{
    struct rewriting *rewriting = context;
    enum trace_count access = access_of(site);
    char kinds[CLASSFILE_MAX_VALUES];
    kinds[0] = '\0';
    if (options.count_bytecodes)
        emit_call_with(site, "count", "(I)V", access);
    if (site->opcode == JVM_OPC_athrow) {
        classfile_push_operand(site, 0);
        report_exception(context, site, 'T');
    } else if (access != TRACE_REFERENCE_WRITES &&
               !is_between(site->opcode, JVM_OPC_invokevirtual, JVM_OPC_invokedynamic)) {
        classfile_operands(site, kinds);
    }
    uses_step(&rewriting->uses, site, kinds);
    emit_uses(site, kinds, 0, classfile_push_operand);
}

static void on_allocation(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    jint point = points_add((struct point){
        .method = rewriting->method,
        .site = names_site(&rewriting->type->members, rewriting->method, site),
        .opcode = site->opcode,
        .dimensions = site->dimensions,
    });
    bool is_array = site->opcode != JVM_OPC_new;
    if (options.count_bytecodes && !is_array)
        emit_call_with(site, "count", "(I)V", TRACE_BYTECODES);
    (is_array ? classfile_push_object : classfile_push_class)(site);
    emit_call_with(site, is_array ? "madeArray" : "made", "(" OBJECT "I)V", point);
}

/* Before a putstatic the probe first resolves the field's class. A class loader or initialiser that
 * ran between this hook and the store would end the thread's turn. */
static void on_store(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    if (site->opcode == JVM_OPC_putstatic)
        classfile_resolve(site);
    classfile_push_holder(site);
    if (site->opcode == JVM_OPC_aastore) {
        classfile_push_index(site);
        classfile_push_object(site);
        emit_call(site, "putElement", "(" OBJECT "I" OBJECT ")V");
        return;
    }
    classfile_push_object(site);
    classfile_push_class(site);
    struct point point = {
        .method = rewriting->method,
        .opcode = site->opcode,
        .is_early = !site->has_holder,
        .name = (char *)site->member.name,
        .descriptor = (char *)site->member.descriptor,
    };
    emit_call_with(site, "putField", "(" OBJECT OBJECT OBJECT "I)V", points_add(point));
}

static void after_store(void *context, struct classfile_site *site)
{
    emit_call(site, "stored", "()V");
}

struct classfile_probes probes_for(struct rewriting *rewriting)
{
    return (struct classfile_probes){
        .context = rewriting,
        .declared = declared,
        .select = select_method,
        .on_entry = on_entry,
        .on_return = on_return,
        .on_throw = on_throw,
        .on_handler = on_handler,
        .before_instruction = before_instruction,
        .on_new = on_allocation,
        .on_array = on_allocation,
        .on_store = on_store,
        .after_store = after_store,
        .before_invoke = invokes_before,
        .after_invoke = invokes_after,
    };
}
