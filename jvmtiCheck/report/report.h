/* What the user reads: places in an agent's code, findings and the trace. */
#ifndef REPORT_H
#define REPORT_H

#include "state.h"

/* libraries.c: which libraries are checked. */

/* Notes the libraries that are loaded so far, none of which will be checked. */
void libraries_init(void);
/* `only` is the option's list, or NULL for all. */
void libraries_choose(const char *only);
bool was_loaded_first(const void *address);
/* The file name of the library with this code, if that library is to be checked, or else NULL.
 * The text lasts for good. */
const char *library_to_check(const void *address);
/* Adds the cell "libraries", those that are checked, to a record. */
void libraries_write(struct agent_text *out, const char *layout);
/* Warns if no library has been checked, or none by a name in only=. */
void libraries_warn_of_unchecked(void);

/* places.c */

/* In C++, jvmti.h and jni.h have a method for each function, which forwards the call. Without
 * optimization those methods are real functions, and the agent's own line is one frame further up.
 * A library is built so if its call of GetEnv returns into such a method. */
bool calls_through_forwarders(const void *return_address);
struct place place_of(const struct call *call);
/* A call to JNI from a callback, or with NULL the end of that callback. */
struct place place_in_visit(const struct visit *visit, const void *return_address);
/* Adds the callers, from this thread's stack. That takes a few microseconds. */
void place_add_callers(struct place *place);
/* Equal for two places if they are the same call in the agent's code. */
const void *place_identity(const struct place *place);
/* Adds a line for each frame, such as "on_exception (throwers.c:13)". That takes milliseconds. */
void place_describe(const struct place *place, struct agent_text *lines);

/* findings.c */

struct rule {
    const char *kind;
    const char *text; /* what the specification demands */
    const char *mend;
    bool is_advice;
};

/* Counts a finding, and tells of it if it is the first of its rule, name and place. The place's
 * callers are added if the call is still on this thread's stack. `name` must last for good. */
AGENT_PRINTF(4)
void finding(const struct rule *rule, const char *name, struct place place, const char *format,
             ...);
/* For findings that each report works out anew. They are told in that report. */
AGENT_PRINTF(5)
void finding_for_report(const struct rule *rule, const char *name, struct place place,
                        int64_t count, const char *format, ...);
/* Names a second place, for the message of a finding about this call. The caller frees the name.
 * NULL if the finding has its message already, which saves the time. */
char *place_for_finding(const struct rule *rule, const struct call *call,
                        const struct place *other);
/* Is there a finding that is more than advice? */
bool findings_exist(void);
/* Adds every finding with its count. The report at exit leaves out what text has told already. */
void findings_report(struct agent_text *out, bool is_at_exit);

/* trace.c */

extern _Atomic bool is_tracing;

struct trace trace_begin(const struct thread *thread);
/* Shows that a slow function has begun. */
void trace_call_start(const struct trace *trace, const struct call *call);
/* These two write the line, and free it. */
void trace_call(struct trace *trace, const struct call *call);
void trace_event(struct trace *trace, const struct visit *visit);

/* values.c: each adds a value to a line of the trace. The name is NULL for an item of an array. */

void trace_number(struct trace *trace, const char *name, int64_t number);
void trace_real(struct trace *trace, const char *name, double number);
void trace_flag(struct trace *trace, const char *name, jboolean flag);
void trace_text(struct trace *trace, const char *name, const char *text);
void trace_pointer(struct trace *trace, const char *name, const void *pointer);
void trace_object(struct trace *trace, const char *name, jobject object);
void trace_class(struct trace *trace, const char *name, jclass klass);
void trace_thread(struct trace *trace, const char *name, jthread thread);
void trace_method(struct trace *trace, const char *name, jmethodID method);
void trace_field(struct trace *trace, const char *name, jclass klass, jfieldID field);
void trace_frame(struct trace *trace, const char *name, jvmtiFrameInfo frame);
void trace_mode(struct trace *trace, const char *name, jvmtiEventMode mode);
void trace_phase(struct trace *trace, const char *name, jvmtiPhase phase);
void trace_event_type(struct trace *trace, const char *name, jvmtiEvent event);
void trace_capabilities(struct trace *trace, const char *name, jvmtiCapabilities capabilities);
void trace_thread_info(struct trace *trace, const char *name, jvmtiThreadInfo info);
void trace_callbacks(struct trace *trace, const char *name, const jvmtiEventCallbacks *callbacks,
                     jint size);
/* For a value with no shorter form: the text as it stands. */
void trace_words(struct trace *trace, const char *name, const char *words);
/* An array shows its first items. trace_array returns how many the caller must add. */
int trace_array(struct trace *trace, const char *name, int64_t count);
void trace_array_end(struct trace *trace, int64_t count);

#endif
