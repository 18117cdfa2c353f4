/* hprof: the profiler that JDK 9 removed. This file starts and stops its modes, and puts each dump
 * together from their sections. README.md has a map of the other files. */
#include "cpu/cpu.h"
#include "heap/dump.h"
#include "heap/sites.h"
#include "monitor/monitors.h"
#include "output/net.h"
#include "output/output.h"
#include "output/tally.h"
#include "system/system.h"

static JavaVM *java_vm;
static struct agent agent;

static bool is_timing(void)
{
    return settings.times || settings.old;
}

static void add_thread(JNIEnv *jni, jthread thread, bool is_virtual)
{
    if (!is_virtual)
        thread_meet(jni, thread);
    if (is_timing())
        calls_add_thread(agent_java_thread_id(jni, thread), thread_for_traces(jni, thread));
}

static void on_start(JNIEnv *jni, jthread thread, bool is_virtual)
{
    if (!agent_enter())
        return;
    add_thread(jni, thread, is_virtual);
    agent_leave();
}

static void on_end(JNIEnv *jni, jthread thread, bool is_virtual)
{
    if (!agent_enter())
        return;
    if (is_timing())
        calls_remove_thread(agent_java_thread_id(jni, thread));
    thread_ended(jni, thread, is_virtual);
    agent_leave();
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    on_start(jni, thread, false);
}

static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    on_end(jni, thread, false);
    thread_may_go(thread);
}

static void JNICALL on_virtual_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    on_start(jni, thread, true);
}

static void JNICALL on_virtual_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    on_end(jni, thread, true);
}

static bool set_thread_events(jvmtiEventMode mode)
{
    bool names_virtual_ones = settings.thread || settings.monitor || is_timing();
    jvmtiEvent events[] = {JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START,
                           names_virtual_ones ? AGENT_EVENT_VIRTUAL_THREAD_END : 0,
                           is_timing() ? AGENT_EVENT_VIRTUAL_THREAD_START : 0, 0};
    return agent_set_events(jvmti, mode, events);
}

/* The current thread comes first, so that at start-up main is 200001. */
static bool watch_threads(JNIEnv *jni)
{
    jthread current;
    threads_start();
    if (!AGENT_OK((*jvmti)->GetCurrentThread(jvmti, &current)))
        return false;
    add_thread(jni, current, false);
    if (!set_thread_events(JVMTI_ENABLE))
        return false;
    jint count;
    jthread *threads = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++)
        add_thread(jni, threads[i], false);
    agent_release(jvmti, threads);
    if (is_timing() && !agent_starting_up() && agent_java_version(jvmti) >= 21)
        agent_warn("any virtual threads that began before this attach are not timed");
    return true;
}

static bool setup(JavaVM *vm)
{
    java_vm = vm;
    jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start, .ThreadEnd = on_thread_end};
    monitors_listen(&callbacks);
    times_listen(&callbacks);
    if (!agent_set_up_env(vm, &jvmti, &capabilities, NULL))
        return false;
    agent_add_virtual_threads(jvmti);
    return AGENT_OK(
        agent_set_callbacks(jvmti, &callbacks, on_virtual_thread_start, on_virtual_thread_end));
}

/* Each mode asks for its own capabilities, because some cost the host even while unused. */
static bool open_run(const char *path)
{
    static const jvmtiCapabilities retransforms = {.can_retransform_classes = 1};
    if (!options_check(path))
        return false;
    if (settings.jvm_dumps)
        return jvm_dump_open(path);
    return (!settings.monitor || monitors_prepare()) &&
           (!is_timing() || agent_add_capabilities(jvmti, &retransforms)) &&
           (!settings.track || heap_sites_prepare(java_vm)) && output_open(path);
}

static bool start(JNIEnv *jni)
{
    /* The JVM's dumper collects for itself, unless the collector is concurrent: see jvm_dump.c. */
    agent.collects =
        settings.jvm_dumps ? agent_concurrent_collector() : settings.sites || settings.dump;
    /* The agent's threads are made first, so that it does not see their constructors run. */
    bool may_sample = settings.samples || settings.net;
    jthread sampler = may_sample ? agent_new_thread(jni, "sampler") : NULL;
    jthread listener = settings.net ? agent_new_thread(jni, "listener") : NULL;
    output_header();
    /* A reference to each thread would otherwise still be held during a retransformation, where
     * -Xcheck:jni charges it to the hooks of other agents. */
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return agent_check_jni(jni, "make local references");
    bool watching = watch_threads(jni) && (!settings.monitor || monitors_start(jni));
    (*jni)->PopLocalFrame(jni, NULL);
    return watching && (!settings.jvm_dumps || jvm_dump_start(jni)) &&
           (!is_timing() || times_start(jni)) && (!settings.track || heap_sites_start(jni)) &&
           (!may_sample || samples_start(sampler)) && (!settings.net || net_start(listener));
}

static void stop(JNIEnv *jni)
{
    set_thread_events(JVMTI_DISABLE);
    samples_stop();
    if (settings.monitor)
        monitors_stop();
    if (settings.track)
        heap_sites_stop(jni);
    times_stop(jni);
    threads_stop(jni);
    output_close();
    jvm_dump_stop(jni);
    net_stop();
    traces_finish();
}

static void tell(const char *progress)
{
    if (settings.verbose)
        system_tell(progress);
}

/* True if the section is wanted, which is then announced. */
static bool section(bool wanted, const char *piece)
{
    if (wanted)
        tell(piece);
    return wanted;
}

static bool write_sections(JNIEnv *jni, enum agent_cause cause)
{
    bool whole = true;
    /* The calls are taken first, so that Java code that the dump itself runs is not counted in this
     * dump. */
    struct agent_table calls = calls_take();
    if (section(settings.monitor, " contended monitor usage ...")) {
        monitors_write_dump(jni);
        monitors_write_time();
    }
    if (section(settings.dump, " Java heap ..."))
        whole = dump_write(jni, cause == AGENT_EXIT && !settings.sites);
    if (section(settings.sites, " allocation sites ..."))
        heap_sites_write(jni, 0, settings.cutoff, agent_collected());
    if (section(settings.samples, " CPU usage by sampling running threads ..."))
        tally_write_samples(samples_take(), settings.cutoff);
    struct agent_table callers = tally_callers(&calls);
    if (section(settings.times, " CPU usage by timing methods ..."))
        tally_write_times(&calls);
    if (section(settings.old, " CPU usage in old prof format ..."))
        tally_write_callers(&callers);
    agent_table_finish(&callers);
    agent_table_finish(&calls);
    return whole;
}

static void write_dump(JNIEnv *jni, enum agent_cause cause)
{
    bool tried_to_collect = agent.collects && cause != AGENT_EVENT && cause != AGENT_EXIT;
    if (settings.jvm_dumps && tried_to_collect && !agent_collected())
        agent_warn("the JVM declined to collect, so dead objects may count as live");
    tell("Dumping");
    if (settings.jvm_dumps) {
        tell(" Java heap ...");
        tell(jvm_dump_write(jni) ? " done.\n" : " failed.\n");
        return;
    }
    if (threads_follow_output())
        traces_forget_written();
    bool whole = output_begin() && write_sections(jni, cause);
    tell(output_end() && whole ? " done.\n" : " failed.\n");
}

static void write_flame_graph(JNIEnv *jni, struct agent_text *out)
{
    static const struct agent_measure sites[] = {{"alloc_objects", AGENT_SAMPLES},
                                                 {"alloc_space", AGENT_BYTES},
                                                 {"inuse_objects", AGENT_SAMPLES},
                                                 {"inuse_space", AGENT_BYTES},
                                                 {0}};
    static const struct agent_measure samples[] = {{"samples", AGENT_SAMPLES}, {0}};
    static const struct agent_measure times[] = {
        {"calls", AGENT_SAMPLES}, {"cpu", AGENT_NANOSECONDS}, {0}};
    struct agent_profile profile = {
        .unit = AGENT_BYTES, .lines = settings.lineno, .root_kind = AGENT_KIND_THREAD};
    struct agent_table tally = {0};
    if (settings.sites) {
        profile.title = agent_is_delta() ? "Allocated bytes" : "Live bytes";
        profile.measures = sites;
        profile.drawn = agent_is_delta() ? 1 : 3;
        profile.accrues = agent_is_delta();
        heap_sites_draw(jni, &profile);
    } else {
        profile.title = settings.samples ? "CPU samples" : "CPU time";
        profile.unit = settings.samples ? AGENT_SAMPLES : AGENT_NANOSECONDS;
        profile.measures = settings.samples ? samples : times;
        profile.drawn = settings.samples ? 0 : 1;
        profile.leaf_kind = AGENT_KIND_REMARK;
        profile.accrues = true;
        tally = settings.samples ? samples_take() : calls_take();
        tally_draw(&tally, &profile);
    }
    agent_write_profile(out, &profile);
    agent_table_finish(&tally);
}

static void obey_control(JNIEnv *jni, const struct command *command)
{
    if (command->flags == CONTROL_TRACKING_ON || command->flags == CONTROL_TRACKING_OFF) {
        heap_sites_track(command->flags == CONTROL_TRACKING_ON);
    } else if (command->flags == CONTROL_SAMPLING_ON || command->flags == CONTROL_SAMPLING_OFF) {
        threads_sample(command->argument, command->flags == CONTROL_SAMPLING_ON);
    } else if (command->flags == CONTROL_CLEAR_SAMPLES) {
        struct agent_table samples = samples_take();
        agent_table_finish(&samples);
    } else if (command->flags == CONTROL_CLEAR_SITES) {
        heap_sites_clear(jni, command->collected);
    } else {
        settings.depth = (int)command->argument;
    }
}

static void obey(JNIEnv *jni, const struct command *command)
{
    if (command->tag == 0) {
        agent_warn("%s sent what is no command: closing the connection", settings.net);
        output_close();
        net_stop();
        return;
    }
    output_begin();
    if (command->tag == COMMAND_HEAP_DUMP)
        dump_write(jni, false);
    else if (command->tag == COMMAND_SITES)
        heap_sites_write(jni, command->flags, command->cutoff, command->collected);
    else if (command->tag == COMMAND_HEAP_SUMMARY)
        heap_sites_write_summary(jni, command->collected);
    else if (command->tag == COMMAND_TRACES)
        traces_write_pending();
    else if (command->tag == COMMAND_SAMPLES)
        tally_write_samples(samples_take(), command->cutoff);
    else if (command->tag == COMMAND_CONTROL)
        obey_control(jni, command);
    output_end();
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (cause == AGENT_EXIT && !settings.doe)
        return;
    struct command command;
    samples_pause(true);
    if (settings.flame)
        write_flame_graph(jni, out);
    else if (cause != AGENT_EVENT)
        write_dump(jni, cause);
    else if (net_take(&command))
        obey(jni, &command);
    samples_pause(false);
}

static const struct agent_stand_in old_hprof = {
    .open = open_run,
    .bad_options = options_reject,
    .error_prefix = "HPROF ",
    .error_status = 1,
};

static struct agent agent = {
    .name = "hprof",
    .purpose = "profiles the heap, CPU time and monitors",
    .options = options,
    .formats = AGENT_PROFILES,
    .stand_in = &old_hprof,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER,
    .setup = setup,
    .start = start,
    .report = report,
    .stop = stop,
};

/* -Xrunhprof comes here too: the JVM falls back on it for a library that has no JVM_OnLoad. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, options_join(args));
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, options_join(args));
}
