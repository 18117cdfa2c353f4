/* The JVM writes only to a new file of a name that it likes. So it gets one beside the output,
 * which is then copied while the program runs on. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent_stream.h"
#include "jvm_dump.h"
#include "output/output.h"

enum {
    CHUNK = 1 << 20
};

static struct agent_stream *stream;
static bool is_used;

bool jvm_dump_open(const char *path)
{
    is_used = false;
    stream = output_open_file(path);
    return stream != NULL;
}

void jvm_dump_close(void)
{
    agent_stream_close(stream);
    stream = NULL;
}

static bool ask_jvm(JNIEnv *jni, const char *path, bool collect)
{
    jclass kind = (*jni)->FindClass(jni, "com/sun/management/HotSpotDiagnosticMXBean");
    if (!agent_check_jni(jni, "find the JVM's dumper, in the module jdk.management"))
        return false;
    jobject dumper =
        agent_call(jni, "java/lang/management/ManagementFactory", NULL, "getPlatformMXBean",
                   "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;", kind)
            .l;
    jmethodID dump = (*jni)->GetMethodID(jni, kind, "dumpHeap", "(Ljava/lang/String;Z)V");
    char *modified = dumper && dump ? agent_modified_utf8(path) : NULL;
    jstring name = modified ? (*jni)->NewStringUTF(jni, modified) : NULL;
    free(modified);
    if (name)
        (*jni)->CallVoidMethod(jni, dumper, dump, name, (jboolean)collect);
    return agent_check_jni(jni, "have the JVM dump its heap beside the output") &&
           (name || agent_fail("The JVM's dumper is not to be had"));
}

static bool copy(FILE *file, const char *path)
{
    char *bytes = file ? agent_calloc(1, CHUNK) : NULL;
    bool ok = bytes != NULL;
    for (size_t size; ok && (size = fread(bytes, 1, CHUNK, file)) > 0;)
        ok = agent_stream_write(stream, bytes, size);
    if (!file || ferror(file))
        ok = agent_fail("Cannot read %s: %s", path, strerror(errno));
    free(bytes);
    return agent_stream_flush(stream) && ok;
}

static void discard(FILE *file, const char *path)
{
    struct agent_file_mark mark;
    bool is_marked = agent_mark_file(fileno(file), &mark);
    fclose(file);
    if (is_marked)
        agent_remove_marked_file(path, &mark);
}

bool jvm_dump_write(JNIEnv *jni)
{
    if (!agent_stream_follow(stream) && is_used)
        return agent_fail("%s has a dump already, and the JVM's format holds one: move it away",
                          agent_stream_name(stream));
    struct agent_text path = {0};
    agent_appendf(&path, "%s.%d.%lld.hprof", agent_stream_name(stream), agent_pid(),
                  (long long)agent_wall_time());
    /* A concurrent collector never answers if the exit overtakes it: the life cycle asks those. */
    is_used = !path.failed && ask_jvm(jni, path.bytes, !agent_concurrent_collector());
    /* A dump that failed may have left a file too. */
    FILE *file = path.failed ? NULL : agent_open_file(path.bytes, "r");
    bool ok = is_used && copy(file, path.bytes);
    if (file)
        discard(file, path.bytes);
    agent_text_finish(&path);
    return ok;
}
