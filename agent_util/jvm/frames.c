/* Names for methods and frames. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "agent_stacks.h"
#include "jvm/internal.h"

#define HOOK_PREFIX "Ljava/lang/JvmtiHook_"

enum {
    TEXTS = 5
};

struct known {
    const struct agent_method *method;
};

static const struct agent_method unknown = {"Lunknown;", "unknown", "unknown", "()V", NULL, false};

/* Its holder never calls the JVM, so no thread can be suspended with it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table by_name; /* struct agent_method; guarded by lock */
static struct agent_table by_id;   /* the same for struct known. HotSpot never reuses a jmethodID */

static const char *primitive_name(char letter)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const names[] = {"boolean", "byte", "char",  "short",
                                        "int",     "long", "float", "double"};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? names[found - letters] : "void";
}

/* The JVM ends the name of a hidden class, such as a lambda's, with an address or a hash, and
 * before JDK 21 it numbers the lambdas. Returns the name's size without these. */
static size_t stable_size(const char *name, size_t size)
{
    size_t cut = size;
    while (cut > 0 && strchr("0123456789abcdefx", name[cut - 1]))
        cut--;
    bool is_mark = size - cut >= 5 && (strncmp(name + cut, "0x", 2) == 0 ||
                                       strspn(name + cut, "0123456789") >= size - cut);
    if (cut < 2 || !is_mark || !strchr("/.", name[cut - 1]))
        return size;
    size = --cut;
    while (cut > 0 && name[cut - 1] >= '0' && name[cut - 1] <= '9')
        cut--;
    return cut > 9 && strncmp(name + cut - 9, "$$Lambda$", 9) == 0 ? cut - 1 : size;
}

void agent_trim_signature(char *signature)
{
    char *name = signature + strspn(signature, "[");
    if (*name++ != 'L')
        return;
    size_t size = strcspn(name, ";");
    memmove(name + stable_size(name, size), name + size, strlen(name + size) + 1);
}

char *agent_type_name(const char *signature)
{
    struct agent_text name = {0};
    size_t dimensions = strspn(signature, "[");
    const char *element = signature + dimensions;
    if (*element == 'L')
        agent_append(&name, element + 1, stable_size(element + 1, strcspn(element + 1, ";")));
    else
        agent_appendf(&name, "%s", primitive_name(*element));
    while (dimensions-- > 0)
        agent_append(&name, "[]", 2);
    if (name.failed) {
        agent_out_of_memory();
        agent_text_finish(&name);
    }
    for (size_t i = 0; i < name.size; i++)
        if (name.bytes[i] == '/')
            name.bytes[i] = '.';
    return name.bytes;
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

/* The method's texts, one after the other, are its key. */
static const struct agent_method *remember(jmethodID id, const char *const texts[TEXTS])
{
    struct agent_text key = {0};
    for (int i = 0; i < TEXTS; i++)
        agent_append(&key, texts[i], strlen(texts[i]) + 1);
    if (key.failed)
        agent_out_of_memory();

    agent_lock(&lock);
    struct agent_method *method =
        key.failed ? NULL : agent_table_put(&by_name, key.bytes, key.size, sizeof *method);
    if (method && !method->name) {
        method->class_signature = agent_table_key(method);
        method->class_name = after(method->class_signature);
        method->name = after(method->class_name);
        method->descriptor = after(method->name);
        method->source = *after(method->descriptor) ? after(method->descriptor) : NULL;
        method->is_hook = strncmp(key.bytes, HOOK_PREFIX, strlen(HOOK_PREFIX)) == 0;
    }
    struct known *known = agent_table_put(&by_id, &id, sizeof(jmethodID), sizeof *known);
    if (known)
        known->method = method;
    agent_unlock(&lock);
    agent_text_finish(&key);
    return method;
}

static const struct agent_method *ask_jvm(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    jclass klass;
    /* A frame of another thread may have returned by now, and its class been unloaded. */
    jvmtiError error = (*jvmti)->GetMethodDeclaringClass(jvmti, id, &klass);
    if (error == JVMTI_ERROR_INVALID_METHODID || !agent_check(error, "GetMethodDeclaringClass"))
        return NULL;
    char *signature = agent_class_signature(jvmti, klass);
    char *class_name = signature ? agent_type_name(signature) : NULL;
    if (signature)
        agent_trim_signature(signature);
    char *name = NULL, *descriptor = NULL, *source;
    if ((*jvmti)->GetSourceFileName(jvmti, klass, &source) != JVMTI_ERROR_NONE)
        source = NULL;
    (*jni)->DeleteLocalRef(jni, klass);

    const struct agent_method *method = NULL;
    if (class_name && AGENT_OK((*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL)))
        method = remember(
            id, (const char *[]){signature, class_name, name, descriptor, source ? source : ""});
    free(signature);
    free(class_name);
    agent_release(jvmti, name);
    agent_release(jvmti, descriptor);
    agent_release(jvmti, source);
    return method;
}

const struct agent_method *agent_method_of(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    agent_lock(&lock);
    const struct known *known = agent_table_find(&by_id, &id, sizeof(jmethodID));
    const struct agent_method *method = known ? known->method : NULL;
    agent_unlock(&lock);
    if (!method)
        method = ask_jvm(jvmti, jni, id);
    return method ? method : &unknown;
}

void agent_methods_finish(void)
{
    agent_lock(&lock);
    agent_table_finish(&by_id);
    agent_table_finish(&by_name);
    agent_unlock(&lock);
}

int32_t agent_line_at(const jvmtiLineNumberEntry *table, jint count, jlocation location)
{
    jvmtiLineNumberEntry best = {.start_location = -1};
    for (jint i = 0; i < count; i++) /* the table need not be in order */
        if (table[i].start_location <= location && table[i].start_location >= best.start_location)
            best = table[i];
    return best.line_number;
}

/* The table is not kept: it changes whenever some agent retransforms the class. Native methods,
 * and classes compiled without lines, have none. */
static int32_t line_of(jvmtiEnv *jvmti, const jvmtiFrameInfo *frame)
{
    jint count;
    jvmtiLineNumberEntry *table;
    if ((*jvmti)->GetLineNumberTable(jvmti, frame->method, &count, &table) != JVMTI_ERROR_NONE)
        return 0;
    int32_t line = agent_line_at(table, count, frame->location);
    agent_release(jvmti, table);
    return line;
}

size_t agent_name_frames(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *raw, size_t count,
                         struct agent_frame *named)
{
    size_t kept = 0;
    for (const jvmtiFrameInfo *frame = raw; frame < raw + count; frame++) {
        const struct agent_method *method = agent_method_of(jvmti, jni, frame->method);
        if (!method->is_hook)
            named[kept++] =
                (struct agent_frame){method, (int32_t)frame->location, line_of(jvmti, frame)};
    }
    return kept;
}

void agent_mend_blocked_frame(jvmtiEnv *jvmti, jvmtiFrameInfo *frames, jint count)
{
    if (count == 0 || frames->location <= 0) /* a native method, or a synchronized one */
        return;
    jint size;
    unsigned char *code;
    jvmtiError error = (*jvmti)->GetBytecodes(jvmti, frames->method, &size, &code);
    if (error == JVMTI_ERROR_MUST_POSSESS_CAPABILITY &&
        AGENT_OK((*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_get_bytecodes = 1})))
        error = (*jvmti)->GetBytecodes(jvmti, frames->method, &size, &code);
    if (error != JVMTI_ERROR_NONE) /* the thread has gone on, and the class has been unloaded */
        return;
    jlocation at = frames->location; /* a compiled frame is at monitorenter already */
    if (at < size && code[at] != JVM_OPC_monitorenter && code[at - 1] == JVM_OPC_monitorenter)
        frames->location--;
    agent_release(jvmti, code);
}

void agent_text_frames(struct agent_text *out, const struct agent_frame *frames, size_t count)
{
    for (const struct agent_frame *frame = frames; frame < frames + count; frame++)
        agent_line(out, "      at %s.%s(%s:%d)", frame->method->class_name, frame->method->name,
                   frame->method->source ? frame->method->source : "UnknownFile", (int)frame->line);
}

void agent_json_class(struct agent_text *out, const char *name)
{
    struct agent_text signature = {0};
    if (name && *name && *name != '(')
        agent_appendf(&signature, *name == '[' || strchr(name, ';') ? "%s" : "L%s;", name);
    char *type = signature.bytes && !signature.failed ? agent_type_name(signature.bytes) : NULL;
    out->failed |= signature.failed;
    agent_json_text(out, "class", name);
    agent_json_text(out, "class_name", type);
    free(type);
    agent_text_finish(&signature);
}

void agent_json_frames(struct agent_text *out, const char *key, const struct agent_frame *frames,
                       size_t count)
{
    agent_json_open(out, key, '[');
    for (size_t i = 0; i < count; i++) {
        agent_json_open(out, NULL, '{');
        agent_json_text(out, "class", frames[i].method->class_name);
        agent_json_text(out, "class_name", frames[i].method->class_name);
        agent_json_text(out, "method", frames[i].method->name);
        agent_json_text(out, "descriptor", frames[i].method->descriptor);
        agent_json_text(out, "file", frames[i].method->source);
        agent_json_number(out, "line", frames[i].line);
        agent_json_number(out, "bci", frames[i].bci);
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
}
