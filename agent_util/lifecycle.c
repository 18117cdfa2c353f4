/* An agent's life: set up once; then started, asked for reports and stopped, perhaps many times. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "internal.h"

enum {
    LOCAL_REFERENCES = 64,
    EXIT_PATIENCE_SECONDS = 30,
    NO_TIMER = 0
};

static const struct agent *agent;
static JavaVM *java_vm;

/* Guards what follows, and is held while one of the agent's functions runs. No collection
 * is forced under it: one that the exit overtakes never returns, and VMDeath needs the lock. */
static pthread_mutex_t control = PTHREAD_MUTEX_INITIALIZER;
static bool is_set_up, is_started, is_dead, collected, starting_up;
static struct agent_run *running; /* from the load or attach to the last report */
static struct agent_run *stuck;   /* a run that has ended, but for a callback that has not */

const char *agent_cause_name(enum agent_cause cause)
{
    static const char *const names[] = {"request", "period", "event", "stop", "exit"};
    return names[cause];
}

bool agent_starting_up(void)
{
    return starting_up;
}

bool agent_collected(void)
{
    return collected;
}

/* ZGC and Shenandoah stop their threads before VMDeath, and would never answer. Their heap walks
 * pass over garbage anyway. */
static bool collect(enum agent_cause cause)
{
    if (!agent->collects || cause == AGENT_EVENT ||
        (cause == AGENT_EXIT && agent_concurrent_collector()))
        return false;
    static const char ignored[] = "the JVM declined to collect, so dead objects may count as live";
    bool done = agent_force_collection();
    if (!done && agent_first_time(ignored))
        agent_warn(ignored);
    return done;
}

static bool listen(jvmtiEventMode mode, jvmtiEvent event)
{
    jvmtiEnv *jvmti = agent_own_env;
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL));
}

static bool push_frame(JNIEnv *jni)
{
    jint result = (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
    return agent_check_jni(jni, "make local references") && result == JNI_OK;
}

static void write_report(JNIEnv *jni, enum agent_cause cause)
{
    if (!agent->report || !push_frame(jni))
        return;
    struct agent_text out = {0};
    agent->report(jni, cause, &out);
    (*jni)->PopLocalFrame(jni, NULL);
    agent_emit(&out);
}

/* Frees a run that no callback uses any more. */
static void clear_away(JNIEnv *jni, struct agent_run *run)
{
    if (agent->stop && push_frame(jni)) {
        agent->stop(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_use(NULL);
    agent_run_destroy(run);
}

/* Ends the run, with a last report unless it failed to start. */
static void finish(JNIEnv *jni, enum agent_cause cause)
{
    agent_timer_cancel();
    listen(JVMTI_DISABLE, JVMTI_EVENT_DATA_DUMP_REQUEST);
    if (is_started && agent->catch_up && push_frame(jni)) {
        agent->catch_up(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    bool quiet = agent_sections_close();
    if (!quiet)
        agent_warn("a thread is held up in a callback; its event is missing from the report");
    if (is_started)
        write_report(jni, cause);
    if (cause != AGENT_EXIT && quiet)
        clear_away(jni, running);
    else
        stuck = running;
    running = NULL;
    is_started = false;
    agent_terminal_close(AGENT_WATCHER);
}

/* Every report of a running agent but the one at exit. False if the agent is not running. */
static bool report(JNIEnv *jni, enum agent_cause cause, uint64_t timer)
{
    bool has_collected = collect(cause);
    pthread_mutex_lock(&control);
    bool wanted = is_started && (timer == NO_TIMER || agent_timer_is_current(timer));
    collected = has_collected;
    if (wanted && cause == AGENT_STOP)
        finish(jni, cause);
    else if (wanted)
        write_report(jni, cause);
    pthread_mutex_unlock(&control);
    return wanted;
}

void agent_report(JNIEnv *jni)
{
    report(jni, AGENT_EVENT, NO_TIMER);
}

static void on_tick(JNIEnv *jni, enum agent_cause cause, uint64_t timer)
{
    report(jni, cause, timer);
}

/* Starts the run that open_run made current. */
static bool start(JNIEnv *jni)
{
    if (push_frame(jni)) {
        /* The Thread is made first, so that the agent does not see its constructor run. */
        bool timed = running->period || running->duration;
        jthread timer = timed ? agent_new_thread(jni, "timer") : NULL;
        is_started = (!timed || timer) && (!agent->start || agent->start(jni)) &&
                     listen(JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST) &&
                     (!timed || agent_timer_start(agent_own_env, timer, running->period,
                                                  running->duration, on_tick));
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (!is_started)
        finish(jni, AGENT_STOP);
    return is_started;
}

static int error_status(void)
{
    return agent->error_status ? agent->error_status : 3;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    pthread_mutex_lock(&control);
    bool failed = running && !is_started && !start(jni);
    starting_up = false;
    pthread_mutex_unlock(&control);
    if (failed)
        _Exit(error_status()); /* the program has not begun; exit would run the live JVM's own
                                  handlers */
}

static void JNICALL on_data_dump_request(jvmtiEnv *jvmti)
{
    JNIEnv *jni;
    if ((*java_vm)->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_8) == JNI_OK)
        report(jni, AGENT_REQUEST, NO_TIMER);
}

static bool lock_for_exit(void)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += EXIT_PATIENCE_SECONDS;
    return pthread_mutex_timedlock(&control, &limit) == 0 ||
           agent_fail("No report at exit: an earlier one has not finished in %d seconds",
                      EXIT_PATIENCE_SECONDS);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!lock_for_exit())
        return;
    is_dead = true;
    if (is_started) {
        collected = collect(AGENT_EXIT);
        finish(jni, AGENT_EXIT);
    }
    pthread_mutex_unlock(&control);
}

static bool set_up(void)
{
    static const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .DataDumpRequest = on_data_dump_request,
        .GarbageCollectionFinish = agent_on_pause,
    };
    if (is_set_up)
        return true;
    /* The JVM unloads a library whose first attach fails, callbacks and all. Keep this one. */
    Dl_info library;
    if (dladdr(&control, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);

    /* JVMTI_VERSION would mean the build JDK's version, which an older JVM refuses. */
    if (!agent_own_env &&
        (*java_vm)->GetEnv(java_vm, (void **)&agent_own_env, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiEnv *jvmti = agent_own_env;
    is_set_up = AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                listen(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT) &&
                listen(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH) && agent->setup(java_vm);
    return is_set_up;
}

/* Puts a run's options and output in force. If that fails, those of the running one return. */
static bool open_run(struct agent_run *run)
{
    if (is_dead)
        return agent_fail("The JVM is exiting");
    agent_forget_messages();
    agent_use(run);
    if (set_up() && agent_run_open(agent, run))
        return true;
    agent_use(running);
    return false;
}

static void introduce(const struct agent *description, JavaVM *vm)
{
    agent = description;
    java_vm = vm;
    agent_set_name(agent->name, agent->error_prefix);
}

jint agent_load(const struct agent *description, JavaVM *vm, const char *args)
{
    /* The OnLoad phase has one thread, and no program yet: here alone may an agent exit. */
    introduce(description, vm);
    starting_up = true;
    struct agent_run *run = agent_run_create(agent, args);
    if (!run)
        exit(error_status());
    if (run->help) {
        agent_run_help(agent, run);
        exit(0);
    }
    if (run->stop || run->report) {
        agent_fail("Option %s is for a later attach", run->stop ? "stop" : "report");
        exit(error_status());
    }
    if (running) {
        agent_warn("given twice: starting once, with the first options");
        agent_run_destroy(run);
        return JNI_OK;
    }
    if (!open_run(run))
        exit(error_status());
    running = run;
    agent_sections_open();
    return JNI_OK;
}

/* One report with options and an output of its own, whether or not the agent is running. */
static bool attach_once(JNIEnv *jni, struct agent_run *run)
{
    pthread_mutex_lock(&control);
    bool ok = open_run(run);
    agent_use(running);
    pthread_mutex_unlock(&control);
    if (!ok)
        return false;

    bool has_collected = collect(AGENT_REQUEST);
    pthread_mutex_lock(&control);
    collected = has_collected;
    agent_use(run);
    write_report(jni, AGENT_REQUEST);
    agent_use(running);
    pthread_mutex_unlock(&control);
    return true;
}

/* Takes over the run, and frees it if it does not start. */
static bool attach_to_stay(JNIEnv *jni, struct agent_run *run)
{
    pthread_mutex_lock(&control);
    if (stuck && !is_dead && agent_sections_close()) {
        clear_away(jni, stuck);
        stuck = NULL;
    }
    bool ok = running             ? agent_fail("Already running: attach with report or stop")
              : stuck && !is_dead ? agent_fail("A thread is still held up in a callback")
                                  : open_run(run);
    if (ok) {
        running = run;
        agent_sections_open();
        ok = start(jni);
    } else {
        agent_run_destroy(run);
    }
    /* The attach command waits for a run that will end, or that has reports to show. */
    if (ok && (run->duration || (run->period && !run->file.path && !agent->open)))
        agent_terminal_keep();
    else if (ok && run->terminal)
        agent_warn("started%s; attach again with report or stop",
                   run->file.path || agent->open ? "" : ", writing to the JVM's stdout");
    pthread_mutex_unlock(&control);
    return ok;
}

static bool attach_to_running(JNIEnv *jni, const struct agent_run *run)
{
    if (agent_run_has_settings(run))
        agent_warn("%s ignores other options: those of the start stay in force",
                   run->stop ? "stop" : "report");
    pthread_mutex_lock(&control);
    bool started = is_started; /* asked first, to spare the JVM a collection for nothing */
    pthread_mutex_unlock(&control);
    return (started && report(jni, run->stop ? AGENT_STOP : AGENT_REQUEST, NO_TIMER)) ||
           agent_fail("Not running");
}

static bool attach(JNIEnv *jni, struct agent_run *run)
{
    bool ok = true;
    if (run->help)
        agent_run_help(agent, run);
    else if (run->stop || run->report)
        ok = attach_to_running(jni, run);
    else if (agent->one_shot && !agent_run_stays(run))
        ok = attach_once(jni, run);
    else
        return attach_to_stay(jni, run);
    agent_run_destroy(run);
    return ok;
}

jint agent_attach(const struct agent *description, JavaVM *vm, const char *args)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    JNIEnv *jni;
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    pthread_mutex_lock(&one_at_a_time);
    introduce(description, vm);
    struct agent_run *run = agent_run_create(agent, args);
    bool ok = run && attach(jni, run);
    if (!ok)
        agent_terminal_fail();
    agent_terminal_close(AGENT_CALLER);
    pthread_mutex_unlock(&one_at_a_time);
    return ok ? JNI_OK : JNI_ERR;
}
