/* Inserts probes into a class file: bytes in, bytes out. Knows nothing of JVMTI.
 *
 * The caller describes its probes as callbacks. Each is told about one site in a method and
 * answers with the classfile_push_* and classfile_call functions, or with nothing. A probe is
 * straight-line code that leaves the operand stack as it found it.
 *
 * Names are the class file's own: modified UTF-8, with slashes. They last until
 * classfile_rewrite returns. Nothing here is global, so threads may rewrite at the same time. */
#ifndef CLASSFILE_H
#define CLASSFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct classfile_bytes {
    uint8_t *data;
    size_t size;
};

struct classfile_method {
    const char *class_name;
    const char *name;
    const char *descriptor;
    uint16_t access;
    uint32_t code_size;
    bool intrinsic;    /* annotated as one that the JIT may replace (JDK 9 and later) */
    bool cannot_throw; /* every call returns: no loop, call, lock or instruction that can fail */
    const char *source_file; /* or NULL */
    uint16_t class_access;
};

/* A field or a method, as an instruction names it. The class may only inherit it. */
struct classfile_member {
    const char *class_name; /* NULL for invokedynamic */
    const char *name;
    const char *descriptor;
};

/* One place where a probe may go. */
struct classfile_site {
    const struct classfile_method *method;
    uint32_t bci;   /* in the original code; 0 for on_entry and on_throw */
    uint8_t opcode; /* of the instruction at `bci`; 0 for on_entry and on_throw */

    struct classfile_member member; /* the method invoked or the field written; else all NULL */
    const char *type;   /* allocated: "java/lang/String", "[I". Lasts only for the callback */
    uint8_t dimensions; /* how many levels of an array were allocated */
    bool has_object;    /* see classfile_push_object */
    bool has_holder;    /* see classfile_push_holder */
    bool has_new_this;  /* the site is that of on_initialised */
};

/* An instruction of the original code, and where it, or the probe before it, now starts. */
struct classfile_place {
    uint16_t offset;
    uint16_t bci;
};

typedef void classfile_probe(void *context, struct classfile_site *site);

enum {
    CLASSFILE_HUGE_METHOD = 8000 /* bytes: HotSpot compiles no method that is longer */
};

/* Any callback may be NULL. */
struct classfile_probes {
    void *context;

    /* Told of all the class's methods, native and abstract ones too, before any other callback. */
    void (*declared)(void *context, const struct classfile_method *method);
    /* Asked first, once for each method that has code. False leaves the method as it is. */
    bool (*select)(void *context, const struct classfile_method *method);

    /* Before the first instruction, outside every handler. A jump to offset 0 does not run it. */
    classfile_probe *on_entry;
    /* Before each return instruction. */
    classfile_probe *on_return;
    /* When an exception, the site's object, is about to leave the method. A constructor is asked
     * twice, for the code before and after its super() or this() call. The verifier lets no
     * handler cover that call, so an exception from inside it leaves unseen. Object's
     * constructor is not asked. */
    classfile_probe *on_throw;

    /* After `new`. The object is uninitialised, so the probe cannot have it. */
    classfile_probe *on_new;
    /* After the constructor of an object from `new` returns. The bci is that of the `new`, and the
     * member is the constructor. There is no object if the code kept no copy on the stack. */
    classfile_probe *on_constructed;
    /* After newarray, anewarray and multianewarray. The object is the outermost array. */
    classfile_probe *on_array;

    /* Around each of the five invoke instructions. after_invoke runs only on a normal return; its
     * object is the result, if that is a reference. */
    classfile_probe *before_invoke;
    classfile_probe *after_invoke;

    /* Before putfield, putstatic or aastore stores a reference, the site's object. The store may
     * yet fail: the holder may be null, or the index out of bounds. */
    classfile_probe *on_store;
    /* After such a store has succeeded. */
    classfile_probe *after_store;

    /* When one of the method's own handlers has caught the site's object. The handler of a
     * synchronized block has no probe until it has released the monitor. */
    classfile_probe *on_handler;
    /* Before each instruction but `new`, and before that instruction's other probes. */
    classfile_probe *before_instruction;

    /* A method has been rewritten. `places` lists its instructions in order, and lasts only for
     * the callback. None of this holds if classfile_rewrite goes on to return false. */
    void (*rewritten)(void *context, const struct classfile_method *method,
                      const struct classfile_place *places, size_t count);

    /* A selected method stays as it was. With a NULL method, the whole class does, and
     * class_name is NULL too if the bytes are so damaged that they give none. */
    void (*skipped)(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason);

    /* A method has been rewritten, and its code has this size now. */
    void (*grown)(void *context, const struct classfile_method *method, uint32_t code_size);

    /* Before new, newarray, anewarray and multianewarray. The site has no type. */
    classfile_probe *before_allocation;
    classfile_probe *before_athrow;
    /* In a constructor, after its super() or this() call. From there on `this` can be passed, as
     * argument 0. A constructor that moves `this` out of local 0 before the call is not asked. */
    classfile_probe *on_initialised;

    /* Give a short method no more operand stack than its probes need. C1 sizes frames by it. */
    bool small_frames;
    /* Skip a method that probes would take past CLASSFILE_HUGE_METHOD, unless it runs only once. */
    bool stay_compilable;
};

void classfile_push_int(struct classfile_site *site, int32_t value);
void classfile_push_string(struct classfile_site *site, const char *text);
/* The site's object, or null unless site->has_object. It is cheapest as the first argument. */
void classfile_push_object(struct classfile_site *site);
/* The object or array that a store writes to. Null unless site->has_holder: a static field has
 * none, and `this` cannot be passed on before super() or this() has been called. */
void classfile_push_holder(struct classfile_site *site);
/* The index of an aastore; -1 at any other site. */
void classfile_push_index(struct classfile_site *site);
/* The class that the instruction names, or at on_entry the method's own. A class file from before
 * Java 5 cannot load a Class, and pushes an empty array of it instead. */
void classfile_push_class(struct classfile_site *site);
/* Loads the class that the instruction names, and initialises it for a putstatic. The instruction
 * itself will then run no class loader. */
void classfile_resolve(struct classfile_site *site);

/* These two list values by kind: I, J, F, D, L for a reference, or U for one that may be
 * uninitialised and cannot be pushed. A receiver comes first. Operands are listed for calls, and
 * for instructions that look at an object; of the latter, a probe can push only references, and
 * only as a first argument. Arguments are for on_entry. */
enum {
    CLASSFILE_MAX_VALUES = 257
};
void classfile_arguments(const struct classfile_site *site, char kinds[CLASSFILE_MAX_VALUES]);
void classfile_operands(const struct classfile_site *site, char kinds[CLASSFILE_MAX_VALUES]);
void classfile_push_argument(struct classfile_site *site, size_t index);
void classfile_push_operand(struct classfile_site *site, size_t index);
/* The name that javac -g or -parameters has kept for an argument, or NULL. `index` counts as for
 * classfile_arguments. */
const char *classfile_argument_name(const struct classfile_site *site, size_t index);
/* Begins a call in an on_return or after_invoke probe: pushes the value that is returned, if any.
 */
void classfile_push_result(struct classfile_site *site);
/* Pops a value, which replaces an operand of a call other than the first. */
void classfile_set_operand(struct classfile_site *site, size_t index);
/* Ends an after_invoke probe that has an object: pops a reference, which replaces that result. */
void classfile_set_result(struct classfile_site *site);

/* Gives the method's probes that many local variables, all of one type: int, long or Object. The
 * on_entry probe does this first, and sets them all. Each makes every frame of the method larger,
 * so a recursion overflows the stack sooner. */
void classfile_declare_ints(struct classfile_site *site, uint8_t count);
void classfile_push_int_local(struct classfile_site *site, uint8_t index);
void classfile_set_int_local(struct classfile_site *site, uint8_t index); /* pops the value */
void classfile_declare_longs(struct classfile_site *site, uint8_t count);
void classfile_push_long(struct classfile_site *site, uint8_t index);
void classfile_set_long(struct classfile_site *site, uint8_t index); /* pops the value */
void classfile_declare_objects(struct classfile_site *site, uint8_t count);
void classfile_push_object_local(struct classfile_site *site, uint8_t index);
void classfile_set_object_local(struct classfile_site *site, uint8_t index); /* pops the value */

/* What the site's method has, so that its growth can be foreseen. */
struct classfile_census {
    uint32_t calls, allocations;
    uint32_t exits; /* returns and athrows */
    uint32_t locals;
    uint32_t handlers; /* entries of the exception table */
};
struct classfile_census classfile_census(const struct classfile_site *site);
/* How many of that method's calls the function says true of. */
uint32_t classfile_count_calls(const struct classfile_site *site,
                               bool (*counts)(void *context, const struct classfile_member *callee),
                               void *context);

/* Calls a static method of a class. */
void classfile_call(struct classfile_site *site, const char *class_name, const char *name,
                    const char *descriptor);

/* Ends an on_throw probe: calls a static method that takes the exception and then what the probe
 * has pushed, and returns the Throwable to throw. The exception is then not kept during the call,
 * which makes the method's compiled frame smaller. */
void classfile_rethrow(struct classfile_site *site, const char *class_name, const char *name,
                       const char *descriptor);

/* The source line of site->bci, or -1. */
int32_t classfile_line(const struct classfile_site *site);

/* The bci of the instruction that an offset in rewritten code belongs to, probes included. */
uint32_t classfile_original_bci(const struct classfile_place *places, size_t count,
                                uint32_t offset);

/* True if any probe went in; the caller then frees out->data. */
bool classfile_rewrite(const uint8_t *data, size_t size, const struct classfile_probes *probes,
                       struct classfile_bytes *out);

struct classfile_rename {
    const char *from;
    const char *to;
};

/* Copies a class with each text constant that equals a `from` replaced. The list ends with {0}.
 * False if the class is malformed or memory ran out; otherwise the caller frees out->data. */
bool classfile_rename(const uint8_t *data, size_t size, const struct classfile_rename *renames,
                      struct classfile_bytes *out);

/* Is asked for one method's parameters, and answers with classfile_add_parameter or nothing. */
struct classfile_parameters;
typedef void classfile_parameter_source(void *context, const char *name, const char *descriptor,
                                        struct classfile_parameters *list);
/* The parameter is nameless unless the name is among the class's constants. */
void classfile_add_parameter(struct classfile_parameters *list, const char *name, uint16_t access);

/* Copies a class whose methods have lost their MethodParameters attributes, with these put back.
 * It adds no constant: the JVMs that lose the attribute also fail to renumber its names when they
 * merge constants. True if any was put back; the caller then frees out->data. */
bool classfile_restore_parameters(const uint8_t *data, size_t size,
                                  classfile_parameter_source *source, void *context,
                                  struct classfile_bytes *out);

#ifdef __cplusplus
}
#endif

#endif
