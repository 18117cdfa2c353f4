/* The JVM writes only to a new file of a name that it likes. So it gets one beside the output,
 * which is then copied while the program runs on. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dump.h"
#include "output/output.h"
#include "system/system.h"

enum {
    CHUNK = 1 << 20
};

static struct agent_stream *stream;
static bool is_used;
static struct agent_text scratch_path; /* where the JVM writes */
static jobject dumper, scratch_name;   /* global references: the bean, and that path as a String */
static jmethodID dump_heap;

bool jvm_dump_open(const char *path)
{
    is_used = false;
    stream = output_open_file(path);
    return stream != NULL;
}

/* The public dumpHeap makes Java objects, which fails on a full heap and can hang the exit: see
 * agent_can_run_java. So the native method behind it is called, with objects that are made now. */
bool jvm_dump_start(JNIEnv *jni)
{
    jclass kind = (*jni)->FindClass(jni, "com/sun/management/HotSpotDiagnosticMXBean");
    if (!agent_check_jni(jni, "find the JVM's dumper, in the module jdk.management"))
        return false;
    jobject bean =
        agent_call(jni, "java/lang/management/ManagementFactory", NULL, "getPlatformMXBean",
                   "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;", kind)
            .l;
    dump_heap = bean ? (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, bean), "dumpHeap0",
                                           "(Ljava/lang/String;Z)V")
                     : NULL;
    agent_appendf(&scratch_path, "%s.%lld.hprof", agent_stream_name(stream),
                  (long long)agent_wall_time());
    char *modified =
        dump_heap && !scratch_path.failed ? agent_modified_utf8(scratch_path.bytes) : NULL;
    jstring name = modified ? (*jni)->NewStringUTF(jni, modified) : NULL;
    free(modified);
    if (!agent_check_jni(jni, "prepare the JVM's dumper") || !name)
        return agent_fail("The JVM's dumper is not to be had");
    dumper = (*jni)->NewGlobalRef(jni, bean);
    scratch_name = (*jni)->NewGlobalRef(jni, name);
    return true;
}

void jvm_dump_stop(JNIEnv *jni)
{
    (*jni)->DeleteGlobalRef(jni, dumper);
    (*jni)->DeleteGlobalRef(jni, scratch_name);
    dumper = scratch_name = NULL;
    agent_text_finish(&scratch_path);
    agent_stream_close(stream);
    stream = NULL;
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

bool jvm_dump_write(JNIEnv *jni)
{
    if (!agent_stream_follow(stream) && is_used)
        return agent_fail("%s has a dump already, and the JVM's format holds one: move it away",
                          agent_stream_name(stream));
    /* Under a concurrent collector, a collection never returns if the JVM begins to exit meanwhile.
     * So there the dump does not collect, and agent_util's life cycle forces the collection
     * instead. */
    jboolean collect = !agent_concurrent_collector();
    (*jni)->CallVoidMethod(jni, dumper, dump_heap, scratch_name, collect);
    is_used = agent_check_jni(jni, "have the JVM dump its heap beside the output");
    /* A dump that failed may have left a file too. */
    FILE *file = agent_open_file(scratch_path.bytes, "r");
    bool ok = is_used && copy(file, scratch_path.bytes);
    if (file) {
        fclose(file);
        system_remove_file(scratch_path.bytes);
    }
    return ok;
}
