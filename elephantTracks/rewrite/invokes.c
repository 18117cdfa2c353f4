/* The probes around a call, for callees whose work no probe of their own can show: native methods,
 * and those that the JIT replaces. */
#include <classfile_constants.h>
#include <string.h>

#include "record/offsets.h"
#include "rewriting.h"

#define CLASS "Ljava/lang/Class;"
#define SLOT_AND_VALUE "(" OBJECT "J" OBJECT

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
    if (member_is(callee, "java/lang/System", "arraycopy"))
        return ARRAY_COPY;
    if (member_is(callee, "java/lang/reflect/Array", "set"))
        return ARRAY_SET;
    if (member_is(callee, "java/lang/ref/Reference", "clear0") ||
        member_is(callee, "java/lang/ref/PhantomReference", "clear0"))
        return CLEAR_REFERENT;
    if (!member_is(callee, offsets_unsafe_class(), callee.name))
        return NO_STORE;
    const char *put = SLOT_AND_VALUE ")", *swap = SLOT_AND_VALUE OBJECT ")";
    return agent_starts_with(callee.descriptor, put)    ? UNSAFE_PUT
           : agent_starts_with(callee.descriptor, swap) ? UNSAFE_SWAP
                                                        : NO_STORE;
}

bool invokes_is_store(struct classfile_member method)
{
    return storing(method) != NO_STORE;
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
    emit_call(site, hooks[kind].name, hooks[kind].descriptor);
}

static bool may_define_hidden_class(struct classfile_member callee)
{
    return member_is(callee, offsets_unsafe_class(), "defineAnonymousClass") ||
           (member_is(callee, "jdk/internal/access/JavaLangAccess", "defineClass") &&
            strstr(callee.descriptor, "ZI" OBJECT ")"));
}

/* No ClassFileLoadHook is sent for the classes of lambdas and method handles. So their
 * bytes are swapped on the way to the JVM. */
static void rewrite_hidden_class(struct classfile_site *site)
{
    bool is_anonymous = strcmp(site->member.name, "defineAnonymousClass") == 0;
    size_t bytes = is_anonymous ? 2 : 4, host = is_anonymous ? 1 : 2, flags = 7;
    classfile_push_operand(site, bytes);
    classfile_push_operand(site, host);
    if (is_anonymous)
        classfile_push_int(site, HIDDEN_CLASS);
    else
        classfile_push_operand(site, flags);
    emit_call(site, "defining", "([B" CLASS "I)[B");
    classfile_set_operand(site, bytes);
}

void invokes_before(void *context, struct classfile_site *site)
{
    struct rewriting *rewriting = context;
    rewriting->callee = natives_callee(rewriting->type, site);
    if (rewriting->callee) {
        char kinds[CLASSFILE_MAX_VALUES];
        classfile_operands(site, kinds);
        emit_entry(site, rewriting->callee, site->opcode == JVM_OPC_invokestatic, kinds,
                   classfile_push_operand);
    }
    if (rewriting->callee && is_filled_by_vm(site->member)) {
        classfile_push_operand(site, 0);
        emit_call(site, "filling", "(" OBJECT ")V");
    }
    if (storing(site->member) != NO_STORE)
        announce_store(site, storing(site->member));
    if (may_define_hidden_class(site->member))
        rewrite_hidden_class(site);
}

void invokes_after(void *context, struct classfile_site *site)
{
    const struct rewriting *rewriting = context;
    struct classfile_member callee = site->member;
    if (storing(callee) != NO_STORE)
        emit_call(site, "stored", "()V");
    if (member_is(callee, "java/lang/Thread", "setCurrentThread") ||
        member_is(callee, "java/lang/VirtualThread", "setCurrentThread"))
        emit_call(site, "switchedThread", "()V");
    if (rewriting->callee && is_filled_by_vm(callee))
        emit_call(site, "filled", "()V");
    if (rewriting->callee)
        emit_call_with(site, "exit", "(I)V", rewriting->callee);
    if (!site->has_object)
        return;
    if (may_define_hidden_class(callee)) {
        classfile_push_object(site);
        emit_call(site, "defined", "(" OBJECT ")V");
    }
    if (member_is(callee, offsets_unsafe_class(), "allocateInstance")) {
        classfile_push_object(site);
        emit_call(site, "madeBlank", "(" OBJECT ")V");
    }
    classfile_push_object(site);
    emit_call(site, "use", "(" OBJECT ")V");
}
