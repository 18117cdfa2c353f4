/* Why a report is made, which time and which stacks it covers, and what it cannot answer. */
#ifndef AGENT_REPORT_H
#define AGENT_REPORT_H

#include "agent_filter.h"
#include "agent_stacks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why a report is wanted. */
enum agent_cause {
    AGENT_REQUEST, /* SIGQUIT, JVMTI.data_dump, or an attach */
    AGENT_PERIOD,
    AGENT_EVENT, /* the agent called agent_report, or with onOOM the heap has run out */
    AGENT_STOP,  /* the last report: duration= is over, or the user said stop */
    AGENT_EXIT,  /* the last report: the JVM is in VMDeath */
};

const char *agent_cause_name(enum agent_cause cause);

/* May a report for this cause call Java code that makes objects or loads classes? Not at exit under
 * these collectors, whose threads have stopped by then:
 *   ZGC, Shenandoah   The program's daemons fill the heap, and an allocation then waits for ever.
 *   G1 on JDK 8       Loading classes can begin a concurrent cycle, for which the next pause waits.
 * The life cycle reads the JVM's flags for this at the start, since that takes Java code too. */
bool agent_can_run_java(JNIEnv *jni, enum agent_cause cause);

/* The option delta: does each report cover only the time since the one before? */
bool agent_is_delta(void);
/* From when the next report counts, on agent_now's clock: the start, or with delta the report
 * before. 0 for a report that stands alone. */
int64_t agent_report_since(void);

/* Has the user given under= or notUnder=, and does a stack pass them? Any thread may ask. A profile
 * asks for itself, as stacks are added to it. */
bool agent_filters_stacks(void);
bool agent_frames_pass(const struct agent_frame *frames, size_t count);

/* From the agent's `report`, before it writes: the report cannot answer what the user asked, since
 * an option names nothing, say. Text gets a line "Error: ...", and JSON the field "errors". The
 * last report's errors go to stderr too, and make the attach command fail. Outside a report, this
 * is agent_warn. */
AGENT_PRINTF(1) void agent_report_error(const char *format, ...);
/* Makes such an error of include= or exclude=, if it names no method, or no class, that is loaded.
 * The life cycle does the same for under= and notUnder=. */
void agent_check_filter(JNIEnv *jni, const struct agent_filter *filter);
/* The same for each item of thread= that has matched no name since agent_filter_init. */
void agent_check_thread_filter(const struct agent_filter *filter);

#ifdef __cplusplus
}
#endif

#endif
