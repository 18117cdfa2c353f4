#include "probes.h"

#include <classfile_constants.h>
#include <string.h>

#include "expected.h"
#include "names.h"
#include "natives.h"
#include "offsets.h"
#include "options.h"
#include "points.h"

#define CLASS "Ljava/lang/Class;"
#define SLOT_AND_VALUE "(" OBJECT "J" OBJECT

/* These begin on one thread and end on another, so they can be on neither's stack. */
static const struct agent_filter frameless = {
    .include = "java.lang.VirtualThread.mount;java.lang.VirtualThread.unmount;"
               "java.lang.VirtualThread.switchTo;java.lang.VirtualThread$VThreadContinuation",
};

/* The natives among these fill in the object that they get first. */
static const struct agent_filter written_by_vm = {
    .include =
        "java.lang.invoke.MethodHandleNatives.init;java.lang.invoke.MethodHandleNatives.expand;"
        "java.lang.invoke.MethodHandleNatives.setCallSiteTarget;"
        "java.lang.invoke.MethodHandleNatives.resolve;java.lang.Throwable.fillInStackTrace",
};

static bool is_filled_by_vm(struct classfile_member callee)
{
    return agent_filter_method(&written_by_vm, callee.class_name, callee.name);
}

static void call(struct classfile_site *site, const char *name, const char *descriptor)
{
    classfile_call(site, instrument_hook_name(), name, descriptor);
}

static void call_with(struct classfile_site *site, const char *name, const char *descriptor,
                      uint32_t last)
{
    classfile_push_int(site, (int32_t)last);
    call(site, name, descriptor);
}

static bool is_named(struct classfile_member member, const char *class_name, const char *name)
{
    return member.class_name && strcmp(member.class_name, class_name) == 0 &&
           strcmp(member.name, name) == 0;
}

static struct classfile_member member_of(const struct classfile_method *method)
{
    return (struct classfile_member){method->class_name, method->name, method->descriptor};
}

/* The calls that store references. */
enum storing {
    NO_STORE,
    UNSAFE_PUT, /* also get-and-set */
    UNSAFE_SWAP,
    ARRAY_COPY,
    ARRAY_SET,
    CLEAR_REFERENT,
};

static enum storing storing(struct classfile_member callee)
{
    if (is_named(callee, "java/lang/System", "arraycopy"))
        return ARRAY_COPY;
    if (is_named(callee, "java/lang/reflect/Array", "set"))
        return ARRAY_SET;
    if (is_named(callee, "java/lang/ref/Reference", "clear0") ||
        is_named(callee, "java/lang/ref/PhantomReference", "clear0"))
        return CLEAR_REFERENT;
    if (!is_named(callee, offsets_unsafe_class(), callee.name))
        return NO_STORE;
    const char *put = SLOT_AND_VALUE ")", *swap = SLOT_AND_VALUE OBJECT ")";
    return strncmp(callee.descriptor, put, strlen(put)) == 0     ? UNSAFE_PUT
           : strncmp(callee.descriptor, swap, strlen(swap)) == 0 ? UNSAFE_SWAP
                                                                 : NO_STORE;
}

static void declared(void *context, const struct classfile_method *method)
{
    struct rewriting *rewriting = context;
    if (!rewriting->type)
        rewriting->type = expected_type(rewriting->load, method->class_name);
    struct type *type = rewriting->type;
    if (type && method->access & JVM_ACC_NATIVE)
        natives_declare(type, !rewriting->load->loader, method);
    else if (type && method->access & JVM_ACC_ABSTRACT)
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
                           !is_named(member, "java/lang/VirtualThread", "run") &&
                           !is_named(member, "java/lang/Object", "<init>");
    return instrument_selects(&all, method) && storing(member) == NO_STORE;
}

static void use_references(struct classfile_site *site, const char *kinds, size_t first,
                           void (*push)(struct classfile_site *, size_t))
{
    for (size_t i = first; kinds[i]; i++) {
        if (kinds[i] == 'L') {
            push(site, i);
            call(site, "use", "(" OBJECT ")V");
        }
    }
}

/* The entry of a method whose values, a receiver first unless it is static, `push` can reach. */
static void enter(struct classfile_site *site, uint32_t method, bool is_static, const char *kinds,
                  void (*push)(struct classfile_site *, size_t))
{
    if (!is_static)
        push(site, 0);
    call_with(site, "enter", is_static ? "(I)V" : "(" OBJECT "I)V", method);
    use_references(site, kinds, !is_static, push);
}

static void on_entry(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_arguments(site, kinds);
    if (is_named(member_of(site->method), "java/lang/Object", "<init>")) {
        classfile_push_argument(site, 0);
        call_with(site, "born", "(" OBJECT "I)V", rewriting->method);
    } else if (kinds[0] == 'U') {
        classfile_push_class(site);
        call_with(site, "enterConstructor", "(" OBJECT "I)V",
                  points_add((struct point){.method = rewriting->method}));
        use_references(site, kinds, 1, classfile_push_argument);
    } else if (rewriting->has_frame) {
        enter(site, rewriting->method, site->method->access & JVM_ACC_STATIC, kinds,
              classfile_push_argument);
    } else {
        use_references(site, kinds, 0, classfile_push_argument);
    }
    if (is_named(member_of(site->method), "java/lang/Shutdown", "halt"))
        call(site, "exiting", "()V");
}

static void on_return(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    if (rewriting->has_frame)
        call_with(site, "exit", "(I)V", rewriting->method);
    if (is_named(member_of(site->method), "java/lang/Shutdown", "shutdown"))
        call(site, "exiting", "()V");
}

/* With the exception pushed. */
static void report_exception(const struct rewriting *rewriting, struct classfile_site *site,
                             char letter)
{
    classfile_push_int(site, (int32_t)rewriting->method);
    call_with(site, "exception", "(" OBJECT "II)V", letter);
}

static void on_throw(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    if (!rewriting->has_frame)
        return;
    classfile_push_object(site);
    report_exception(context, site, 'X');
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
    enum trace_count access = access_of(site);
    if (options.count_bytecodes)
        call_with(site, "count", "(I)V", access);
    if (site->opcode == JVM_OPC_athrow) {
        classfile_push_operand(site, 0);
        report_exception(context, site, 'T');
    } else if (access != TRACE_REFERENCE_WRITES &&
               !is_between(site->opcode, JVM_OPC_invokevirtual, JVM_OPC_invokedynamic)) {
        char kinds[CLASSFILE_MAX_VALUES];
        classfile_operands(site, kinds);
        use_references(site, kinds, 0, classfile_push_operand);
    }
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
        call_with(site, "count", "(I)V", TRACE_BYTECODES);
    (is_array ? classfile_push_object : classfile_push_class)(site);
    call_with(site, is_array ? "madeArray" : "made", "(" OBJECT "I)V", point);
}

/* A class loader or initialiser that ran between this hook and the store would end the turn. */
static void on_store(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    if (site->opcode == JVM_OPC_putstatic)
        classfile_resolve(site);
    classfile_push_holder(site);
    if (site->opcode == JVM_OPC_aastore) {
        classfile_push_index(site);
        classfile_push_object(site);
        call(site, "putElement", "(" OBJECT "I" OBJECT ")V");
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
    call_with(site, "putField", "(" OBJECT OBJECT OBJECT "I)V", points_add(point));
}

static void after_store(void *context, struct classfile_site *site)
{
    call(site, "stored", "()V");
}

static void announce_store(struct classfile_site *site, enum storing kind)
{
    static const struct {
        const char *name, *descriptor;
        size_t first, count; /* of the operands that it takes */
    } hooks[] = {
        [UNSAFE_PUT] = {"putUnsafe", SLOT_AND_VALUE ")V", 1, 3},
        [UNSAFE_SWAP] = {"swapUnsafe", SLOT_AND_VALUE OBJECT ")V", 1, 4},
        [ARRAY_COPY] = {"copy", "(" OBJECT "I" OBJECT "II)V", 0, 5},
        [ARRAY_SET] = {"putElement", "(" OBJECT "I" OBJECT ")V", 0, 3},
        [CLEAR_REFERENT] = {"clearReferent", "(" OBJECT ")V", 0, 1},
    };
    classfile_resolve(site);
    for (size_t i = 0; i < hooks[kind].count; i++)
        classfile_push_operand(site, hooks[kind].first + i);
    call(site, hooks[kind].name, hooks[kind].descriptor);
}

/* From JDK 9 on, no ClassFileLoadHook is sent for the classes of lambdas and method handles. So
 * their bytes are swapped on the way to the JVM. */
static void rewrite_hidden_class(struct classfile_site *site)
{
    struct classfile_member callee = site->member;
    bool is_anonymous = is_named(callee, "jdk/internal/misc/Unsafe", "defineAnonymousClass");
    if (!is_anonymous && !(is_named(callee, "jdk/internal/access/JavaLangAccess", "defineClass") &&
                           strstr(callee.descriptor, "ZI" OBJECT ")")))
        return;
    size_t bytes = is_anonymous ? 2 : 4, host = is_anonymous ? 1 : 2, flags = 7;
    classfile_push_operand(site, bytes);
    classfile_push_operand(site, host);
    if (is_anonymous)
        classfile_push_int(site, HIDDEN_CLASS);
    else
        classfile_push_operand(site, flags);
    call(site, "defining", "([B" CLASS "I)[B");
    classfile_set_operand(site, bytes);
}

static void before_invoke(void *context, struct classfile_site *site)
{
    struct rewriting *rewriting = context;
    rewriting->callee = natives_callee(rewriting->type, site);
    if (rewriting->callee) {
        char kinds[CLASSFILE_MAX_VALUES];
        classfile_operands(site, kinds);
        enter(site, rewriting->callee, site->opcode == JVM_OPC_invokestatic, kinds,
              classfile_push_operand);
    }
    if (rewriting->callee && is_filled_by_vm(site->member)) {
        classfile_push_operand(site, 0);
        call(site, "filling", "(" OBJECT ")V");
    }
    if (storing(site->member) != NO_STORE)
        announce_store(site, storing(site->member));
    rewrite_hidden_class(site);
}

static void after_invoke(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    struct classfile_member callee = site->member;
    if (storing(callee) != NO_STORE)
        call(site, "stored", "()V");
    if (is_named(callee, "java/lang/Thread", "setCurrentThread") ||
        is_named(callee, "java/lang/VirtualThread", "setCurrentThread"))
        call(site, "switchedThread", "()V");
    if (rewriting->callee && is_filled_by_vm(callee))
        call(site, "filled", "()V");
    if (rewriting->callee)
        call_with(site, "exit", "(I)V", rewriting->callee);
    if (!site->has_object)
        return;
    if (is_named(callee, offsets_unsafe_class(), "allocateInstance")) {
        classfile_push_object(site);
        call(site, "madeBlank", "(" OBJECT ")V");
    }
    classfile_push_object(site);
    call(site, "use", "(" OBJECT ")V");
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
        .before_invoke = before_invoke,
        .after_invoke = after_invoke,
    };
}
