/* An agent's life: set up once; then started, asked for reports and stopped, perhaps many times. */
#include <stdatomic.h>
#include <stdlib.h>

#include "lifecycle/internal.h"

enum {
    LOCAL_REFERENCES = 64,
    LOOK_PERIOD = 50 * 1000 * 1000, /* nanoseconds between two calls of the agent's is_done */
    EXIT_PATIENCE_SECONDS = 30
};

static const struct agent *agent;

/* Guards what follows, and is held while one of the agent's functions runs. No collection
 * is forced under it: one that the exit overtakes never returns, and VMDeath needs the lock. */
static struct agent_mutex control = AGENT_MUTEX_INIT;
static bool is_set_up, is_standing_by, is_dead, collected, starting_up;
static _Atomic bool is_started, is_exiting, has_run_out;
static _Atomic bool collects;      /* a copy of the agent's, to read without the lock */
static char *destination;          /* of the latest report, or NULL for stdout */
static struct agent_run *running;  /* from the load or attach to the last report */
static struct agent_worker *timer; /* the thread behind period= and duration= */
static struct agent_run *stuck;    /* a run that has ended, but for a callback that has not */

bool agent_starting_up(void)
{
    return starting_up;
}

bool agent_collected(void)
{
    return collected;
}

/* Once VMDeath waits for the lock, a long start is of no use either. */
bool agent_cancelled(void)
{
    return is_exiting || agent_terminal_is_cancelled();
}

/* Makes the run's options, format and file the ones in force. NULL for none. */
static void use(struct agent_run *run)
{
    agent_output_use(run ? &run->output : NULL);
    agent_scope_use(run ? &run->scope : NULL);
    if (run)
        agent_settings_apply(&run->own);
}

static bool listen(jvmtiEventMode mode, jvmtiEvent event)
{
    jvmtiEnv *jvmti = agent_own_env;
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL));
}

static bool push_frame(JNIEnv *jni)
{
    (*jni)->ExceptionClear(jni); /* on a full heap, JDK 8's own thread dump leaves one pending */
    jint result = (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
    return agent_check_jni(jni, "make local references") && result == JNI_OK;
}

/* The next report counts from now. */
static void begin_interval(struct agent_run *run)
{
    run->scope.since = agent_now();
    agent_json_since(run->scope.delta ? agent_wall_time() : 0);
}

static void write_report(JNIEnv *jni, struct agent_run *run, enum agent_cause cause)
{
    if (!push_frame(jni))
        return;
    struct agent_text out = {0};
    if (agent_is_delta() && agent_format() == AGENT_TEXT)
        agent_line(&out, "In the last %.3f s:", (double)(agent_now() - agent_report_since()) / 1e9);
    bool is_last = run != running || cause == AGENT_STOP || cause == AGENT_EXIT;
    agent_errors_begin(is_last);
    agent_check_filter_as(jni, &run->scope.stacks, "under", "notUnder");
    if (agent->report)
        agent->report(jni, cause, &out);
    if (is_last && run->scope.stacks.include && !run->scope.has_matched && !agent_next_error(NULL))
        agent_warn("under=%s is loaded, but no stack had it among the frames that depth= keeps",
                   run->scope.stacks.include);
    agent_errors_end(&out);
    (*jni)->PopLocalFrame(jni, NULL);
    if (agent_is_delta())
        begin_interval(run);
    free(destination);
    destination = agent_emit_report(&out);
}

/* Frees a run that no callback uses any more. */
static void clear_away(JNIEnv *jni, struct agent_run *run)
{
    if (agent->stop && push_frame(jni)) {
        agent->stop(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_methods_finish();
    use(NULL);
    agent_run_destroy(run);
}

/* Ends the run, with a last report unless it failed to start. */
static void finish(JNIEnv *jni, enum agent_cause cause)
{
    agent_terminal_join(); /* whoever ends a run, its watcher gets the last report */
    agent_worker_cancel(&timer);
    listen(JVMTI_DISABLE, JVMTI_EVENT_DATA_DUMP_REQUEST);
    listen(JVMTI_DISABLE, JVMTI_EVENT_RESOURCE_EXHAUSTED);
    if (is_started && agent->catch_up && push_frame(jni)) {
        agent->catch_up(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    bool quiet = agent_sections_close();
    if (!quiet)
        agent_warn("a thread is held up in a callback; its event is missing from the report");
    if (is_started)
        write_report(jni, running, cause);
    else
        agent_file_discard(&running->output.file);
    if (cause != AGENT_EXIT && quiet)
        clear_away(jni, running);
    else
        stuck = running;
    running = NULL;
    is_started = false;
    agent_terminal_close(AGENT_WATCHER);
}

/* Every report of a running agent but the one at exit. False if the agent is not running, or if the
 * caller, which may be NULL, is the timer of an earlier run. */
static bool report(JNIEnv *jni, enum agent_cause cause, const struct agent_worker *caller)
{
    bool has_collected = collects && agent_collect_for_report(jni, cause);
    agent_lock(&control);
    bool wanted = is_started && (!caller || caller == timer);
    collected = has_collected;
    /* A run whose files the attach command writes is of no use once that command is killed. */
    bool is_orphan = wanted && cause == AGENT_PERIOD && running->output.has_sent &&
                     !agent_spool_has_reader(running->output.spool);
    if (wanted && (cause == AGENT_STOP || is_orphan))
        finish(jni, AGENT_STOP);
    else if (wanted)
        write_report(jni, running, cause);
    agent_unlock(&control);
    return wanted;
}

void agent_report(JNIEnv *jni)
{
    report(jni, AGENT_EVENT, NULL);
}

static bool is_done(const struct agent_worker *worker)
{
    agent_lock(&control);
    bool done = worker == timer && agent->is_done && agent->is_done();
    agent_unlock(&control);
    return done;
}

/* False as soon as the timer is cancelled or the agent is done. */
static bool wait_until(struct agent_worker *worker, int64_t time)
{
    for (int64_t next; agent->is_done && (next = agent_now() + LOOK_PERIOD) < time;) {
        if (!agent_worker_sleep_until(worker, next) || is_done(worker))
            return false;
    }
    return agent_worker_sleep_until(worker, time);
}

/* Lets the attach command go, once it has had a report. */
static void show_first_report(struct agent_worker *worker, JNIEnv *jni, int64_t time)
{
    if (!wait_until(worker, time) || !report(jni, AGENT_REQUEST, worker))
        return;
    agent_lock(&control);
    if (worker == timer) {
        agent_warn("still running; attach again with report or stop");
        agent_terminal_close(AGENT_WATCHER);
    }
    agent_unlock(&control);
}

/* A period begins when a report ends, so slow reports cannot take all of the host's time. */
static void keep_time(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    agent_lock(&control);
    bool is_current = worker == timer;
    int64_t period = is_current ? running->period : 0, end = is_current ? running->end : 0, due;
    int64_t first_report = is_current ? running->first_report : 0;
    agent_unlock(&control);
    if (first_report)
        show_first_report(worker, jni, agent_now() + first_report);
    while (period && (due = agent_now() + period) < end && wait_until(worker, due) &&
           !is_done(worker))
        report(jni, AGENT_PERIOD, worker);
    wait_until(worker, end);
    if (!agent_worker_cancelled(worker))
        report(jni, AGENT_STOP, worker);
}

static bool start_timer(jthread thread)
{
    running->end = running->duration ? agent_now() + running->duration : INT64_MAX;
    timer = agent_worker_start(agent_own_env, thread, JVMTI_THREAD_NORM_PRIORITY, keep_time, NULL);
    return timer != NULL;
}

/* Runs on the thread whose allocation failed, before its OutOfMemoryError unwinds anything. The JVM
 * has just collected all that it could. */
static void JNICALL on_resource_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags,
                                          const void *reserved, const char *description)
{
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) && !atomic_exchange(&has_run_out, true)) {
        agent_note_collection();
        agent_report(jni);
    }
}

static bool listen_for_oom(JNIEnv *jni)
{
    jvmtiCapabilities capabilities = {.can_generate_resource_exhaustion_heap_events = 1};
    agent_warn_if_oom_ends_jvm(jni);
    has_run_out = false;
    return agent_add_capabilities(agent_own_env, &capabilities) &&
           listen(JVMTI_ENABLE, JVMTI_EVENT_RESOURCE_EXHAUSTED);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni);

/* Starts the run that open_run made current. */
static bool start(JNIEnv *jni)
{
    if (push_frame(jni)) {
        /* The Threads are made first, so that the agent does not see their constructors run. */
        if (agent->report)
            agent_prepare_for_exhaustion(jni, on_vm_death, &is_started);
        bool timed =
            running->period || running->duration || running->first_report || agent->is_done;
        jthread thread = timed ? agent_new_thread(jni, "timer") : NULL;
        if (agent->report)
            agent_concurrent_collector(); /* reads the JVM's flags while the heap has room */
        begin_interval(running);
        bool is_ready = (!timed || thread) && (!agent->start || agent->start(jni));
        collects = agent->collects;
        is_started = is_ready && (!running->on_oom || listen_for_oom(jni)) &&
                     listen(JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST) &&
                     (!timed || start_timer(thread));
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (!is_started) {
        agent_terminal_fail();
        finish(jni, AGENT_STOP);
    }
    return is_started;
}

static int error_status(void)
{
    int status = agent_stand_in_of(agent)->error_status;
    return status ? status : 3;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_lock(&control);
    bool failed = running && !is_started && !start(jni);
    starting_up = false;
    agent_unlock(&control);
    if (failed)
        _Exit(error_status()); /* the program has not begun; exit would run the live JVM's own
                                  handlers */
}

static void JNICALL on_data_dump_request(jvmtiEnv *jvmti)
{
    JNIEnv *jni;
    if ((*agent_vm)->GetEnv(agent_vm, (void **)&jni, JNI_VERSION_1_8) == JNI_OK)
        report(jni, AGENT_REQUEST, NULL);
}

static bool lock_for_exit(void)
{
    return agent_lock_until(&control, agent_now() + EXIT_PATIENCE_SECONDS * INT64_C(1000000000)) ||
           agent_fail("No report at exit: an earlier one has not finished in %d seconds",
                      EXIT_PATIENCE_SECONDS);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    is_exiting = true;
    bool has_collected = is_started && collects && agent_collect_for_report(jni, AGENT_EXIT);
    if (lock_for_exit()) {
        is_dead = true;
        collected = has_collected;
        if (is_started)
            finish(jni, AGENT_EXIT);
        agent_unlock(&control);
    }
    is_started = false;
}

static bool set_up(void)
{
    static const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .DataDumpRequest = on_data_dump_request,
        .ResourceExhausted = on_resource_exhausted,
        .ThreadEnd = agent_on_thread_end,
    };
    if (is_set_up)
        return true;
    /* The JVM unloads a library whose first attach fails, callbacks and all. Keep this one. */
    agent_keep_library_loaded();
    if (!agent_init(agent_vm, agent->name))
        return false;
    jvmtiEnv *jvmti = agent_own_env;
    is_set_up = AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                listen(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT) &&
                listen(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH) &&
                (!agent->setup || agent->setup(agent_vm));
    return is_set_up;
}

/* Puts a run's options and output in force. If that fails, those of the running one return. */
static bool open_run(struct agent_run *run)
{
    if (is_dead)
        return agent_fail("The JVM is exiting");
    agent_forget_messages();
    use(run);
    if (set_up() && agent_run_open(agent, run))
        return true;
    use(running);
    return false;
}

static bool stand_by(struct agent_run *run)
{
    agent_lock(&control);
    if (!is_set_up) {
        use(run); /* the defaults, for setup to read */
        set_up();
        use(NULL);
    }
    bool ok = is_standing_by = is_set_up;
    agent_unlock(&control);
    return ok;
}

static void introduce(const struct agent *description, JavaVM *vm)
{
    agent = description;
    agent_vm = vm;
    agent_name = agent->name;
    if (agent_stand_in_of(agent)->error_prefix)
        agent_error_prefix = agent_stand_in_of(agent)->error_prefix;
}

jint agent_load(const struct agent *description, JavaVM *vm, const char *args)
{
    /* The OnLoad phase has one thread, and no program yet: here alone may an agent exit. */
    introduce(description, vm);
    struct agent_run *run = agent_run_create(agent, args);
    if (!run)
        exit(error_status());
    if (run->help) {
        agent_run_help(agent, run);
        exit(0);
    }
    if (run->stop || run->report || run->status) {
        agent_fail("Option %s is for a later attach", run->stop     ? "stop"
                                                      : run->report ? "report"
                                                                    : "status");
        exit(error_status());
    }
    if (running) {
        agent_warn("given twice: starting once, with the first options");
        agent_run_destroy(run);
        return JNI_OK;
    }
    starting_up = !run->standby;
    if (!(run->standby ? stand_by(run) : open_run(run)))
        exit(error_status());
    if (run->standby) {
        agent_run_destroy(run);
        return JNI_OK;
    }
    running = run;
    agent_sections_open();
    return JNI_OK;
}

/* One report with options and an output of its own, whether or not the agent is running. */
static bool attach_once(JNIEnv *jni, struct agent_run *run)
{
    agent_lock(&control);
    /* The report stores other options for a while, which no callback may be reading. */
    bool ok = (running || stuck) && !is_dead && agent_sections_used()
                  ? agent_fail("Already running: attach with report or stop")
                  : open_run(run);
    use(running);
    agent_unlock(&control);
    if (!ok)
        return false;

    bool has_collected = agent->collects && agent_collect_for_report(jni, AGENT_REQUEST);
    agent_lock(&control);
    collected = has_collected;
    use(run);
    write_report(jni, run, AGENT_REQUEST);
    if (!running && !stuck)
        agent_methods_finish();
    use(running);
    agent_unlock(&control);
    return true;
}

/* Takes over the run, and frees it if it does not start. */
static bool attach_to_stay(JNIEnv *jni, struct agent_run *run)
{
    bool has_records = run->period || agent->is_done;
    run->output.is_endless = !run->duration && !has_records;
    agent_lock(&control);
    if (stuck && !is_dead && agent_sections_close()) {
        clear_away(jni, stuck);
        stuck = NULL;
    }
    bool ok = running             ? agent_fail("Already running: attach with report or stop")
              : stuck && !is_dead ? agent_fail("A thread is still held up in a callback")
                                  : open_run(run);
    bool has_file = run->output.file.path || agent_stand_in_of(agent)->open;
    /* The attach command waits for a run that will end, or that has records to pass on. */
    bool is_watched = run->duration || (has_records && (!has_file || run->output.has_sent));
    if (run->terminal && !is_watched && !run->path) {
        run->first_report = agent->first_report;
        is_watched = run->first_report > 0;
    }
    if (ok) {
        running = run;
        if (is_watched)
            agent_terminal_keep();
        agent_sections_open();
        ok = start(jni);
    } else {
        agent_run_destroy(run);
    }
    if (ok && !is_watched && run->terminal)
        agent_warn("started%s; attach again with report or stop",
                   has_file                  ? ""
                   : agent->writes_to_stderr ? ", writing to the JVM's stderr"
                                             : ", writing to the JVM's stdout");
    agent_unlock(&control);
    return ok;
}

static bool attach_to_running(JNIEnv *jni, const struct agent_run *run)
{
    if (agent_run_has_settings(run))
        agent_warn("%s ignores other options: those of the start stay in force",
                   run->stop ? "stop" : "report");
    agent_lock(&control);
    bool started = is_started; /* asked first, to spare the JVM a collection for nothing */
    agent_unlock(&control);
    bool ok = (started && report(jni, run->stop ? AGENT_STOP : AGENT_REQUEST, NULL)) ||
              agent_fail("Not running");
    agent_terminal_serve(true); /* the rest is no longer the watcher's */
    agent_lock(&control);
    if (ok && destination && run->terminal)
        agent_warn("the report went to %s", destination);
    agent_unlock(&control);
    return ok;
}

static void show_status(void)
{
    agent_lock(&control);
    agent_run_show_status(running, is_standing_by);
    agent_unlock(&control);
}

static bool attach(JNIEnv *jni, struct agent_run *run)
{
    bool ok = true;
    if (run->help)
        agent_run_help(agent, run);
    else if (run->status)
        show_status();
    else if (run->standby)
        ok = stand_by(run);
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
    static struct agent_mutex one_at_a_time = AGENT_MUTEX_INIT;
    JNIEnv *jni;
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    agent_lock(&one_at_a_time);
    introduce(description, vm);
    agent_terminal_serve(true);
    struct agent_run *run = agent_run_create(agent, args);
    bool ok = run && attach(jni, run);
    if (!ok)
        agent_terminal_fail();
    agent_terminal_close(AGENT_CALLER);
    agent_terminal_serve(false);
    agent_unlock(&one_at_a_time);
    return ok ? JNI_OK : JNI_ERR;
}
