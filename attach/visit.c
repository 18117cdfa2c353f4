#include "visit.h"
#include "destination.h"
#include "tool.h"
#include "typed_options.h"
#include "waiting.h"

enum {
    LONGEST_OPTIONS = 1000, /* HotSpot drops a request with an argument of over 1,024 bytes */
    PART_SIZE = 1 << 20
};

static const char *const channel_names[CHANNELS] = {"out", "err", "status", "spool"};

static bool make_terminal(struct visit *visit, bool has_spool)
{
    char *here = agent_real_path(".");
    bool ok = directory_create(&visit->directory, &visit->jvm->process) &&
              directory_add_link(&visit->directory, "cwd", here ? here : "/(removed directory)");
    for (int i = 0; ok && i < (has_spool ? CHANNELS : SPOOL); i++) {
        ok = (visit->fds[i] = directory_add_file(&visit->directory, channel_names[i])) >= 0;
        visit->channel_count += ok;
    }
    /* While the spool is locked, the agent knows that this command is there to read it. */
    ok = ok && (!has_spool || agent_try_lock(visit->fds[SPOOL]));
    if (!ok)
        fail("cannot write to the temporary directory of JVM %d: %s. An attach needs one that the "
             "JVM can write, and that is no link",
             visit->jvm->process.pid, strerror(errno));
    free(here);
    return ok;
}

static bool load(struct visit *visit, const char *options)
{
    struct agent_text all = {0};
    agent_appendf(&all, "terminal=%s,", visit->directory.path);
    append_for_jvm(&all, visit->jvm, options);
    struct library *library = &visit->library;
    bool ok = all.size <= LONGEST_OPTIONS ||
              fail("the JVM takes at most %d bytes of options", LONGEST_OPTIONS);
    ok = ok && (!library->must_be_brought || library_bring(library, visit->jvm, &visit->directory));
    ok = ok && tool_load(&visit->loader, visit->jvm, library->path, string_of(&all));
    agent_text_finish(&all);
    return ok;
}

bool visit_begin(struct visit *visit, const char *options)
{
    struct courier *courier = &visit->courier;
    *courier = (struct courier){visit->jvm, visit->library.agent, typed_value(options, "file"),
                                .memory = visit->answer ? &visit->answer->file : NULL};
    bool has_spool = visit->answer || destination_is_ours(visit->jvm, courier->typed);
    if (!make_terminal(visit, has_spool))
        return false;
    if (has_spool && !visit->answer && courier->typed) {
        courier->name = destination_enter(visit->jvm, courier->typed);
        if (!courier->name)
            return false;
    }
    return visit->has_begun = load(visit, options);
}

static void pass_on(struct visit *visit, enum channel channel, const char *bytes, size_t size)
{
    bool ok = true;
    if (channel == SPOOL) {
        courier_take(&visit->courier, bytes, size);
        ok = !visit->courier.has_failed;
    } else if (visit->answer) {
        agent_append(channel == OUT ? &visit->answer->out : &visit->answer->err, bytes, size);
    } else {
        ok = show(channel == OUT ? AGENT_STDOUT : AGENT_STDERR, bytes, size);
    }
    visit->has_lost_output |= !ok;
    if (!ok)
        waiting_interrupt();
}

/* Stops at a part that is not full, so that an agent that never pauses cannot keep Ctrl-C out. */
static void drain(struct visit *visit, enum channel channel)
{
    static char part[PART_SIZE];
    for (size_t size = PART_SIZE; size == PART_SIZE;) {
        size = system_take(visit->fds[channel], &visit->offsets[channel], part, PART_SIZE);
        if (size > 0)
            pass_on(visit, channel, part, size);
    }
}

bool visit_is_loading(struct visit *visit)
{
    return child_runs(&visit->loader);
}

/* The JVM keeps a library that it has loaded, whatever becomes of the file. */
static void remove_brought_library(struct visit *visit)
{
    if (visit->library.must_be_brought)
        directory_remove_file(&visit->directory, file_name_of(visit->library.path));
    visit->library.must_be_brought = false;
}

bool visit_poll(struct visit *visit)
{
    if (!visit->has_begun || visit->is_over)
        return false;
    /* The agent holds a lock on `out` for as long as it has more to say. */
    bool is_loading = visit_is_loading(visit);
    visit->is_over = !is_loading && agent_try_lock(visit->fds[OUT]);
    if (!is_loading)
        remove_brought_library(visit);
    if (visit->channel_count > SPOOL)
        drain(visit, SPOOL);
    drain(visit, ERR);
    drain(visit, OUT);
    if (visit->is_over)
        system_take(visit->fds[STATUS], &visit->offsets[STATUS], &visit->status, 1);
    if (!visit->is_over && waiting_is_interrupted() && !visit->is_stopping) {
        /* The agent sees its status file go, and cuts a long start short. */
        directory_remove_file(&visit->directory, channel_names[STATUS]);
        visit->is_stopping = !is_loading;
        if (visit->is_stopping)
            tool_load(&visit->stopper, visit->jvm, visit->library.path, "stop");
    }
    return !visit->is_over;
}

bool visit_got_no_answer(const struct visit *visit)
{
    return visit->is_over && !visit->status;
}

static void explain_silence(const struct visit *visit, struct agent_text *tools_answer)
{
    int pid = visit->jvm->process.pid;
    if (process_cpu_time(&visit->jvm->process) < 0) {
        fail("JVM %d ended before the agent finished", pid);
    } else if (waiting_is_interrupted()) {
        fail("interrupted before JVM %d had loaded the agent", pid);
    } else {
        print(AGENT_STDERR, tools_answer);
        if (!library_explain_musl(&visit->library, visit->jvm))
            fail("JVM %d did not load %s. That file must be an agent on agent_util which the JVM "
                 "can read, on a disk that is not mounted noexec, and "
                 "-XX:-EnableDynamicAgentLoading and -XX:+DisableAttachMechanism must not be set.",
                 pid, visit->library.path);
    }
}

static void remove_terminal(struct visit *visit)
{
    for (int i = 0; i < visit->channel_count; i++) {
        agent_close(visit->fds[i]);
        directory_remove_file(&visit->directory, channel_names[i]);
    }
    remove_brought_library(visit);
    directory_remove_file(&visit->directory, "cwd");
    directory_remove(&visit->directory);
}

enum exit_status visit_end(struct visit *visit)
{
    struct agent_text tools_answer = {0}, unused = {0};
    tool_finish(&visit->loader, &tools_answer);
    tool_finish(&visit->stopper, &unused);
    if (visit_got_no_answer(visit) && agent_first_time(visit->jvm)) /* once for a whole triage */
        explain_silence(visit, &tools_answer);
    if (visit->status == '1' && visit->offsets[ERR] == 0)
        fail("the agent failed, and could tell why only on the JVM's stderr. Is the JVM's /tmp "
             "full?");
    bool ok = visit->status == '0' && !visit->has_lost_output;
    courier_finish(&visit->courier, !ok);
    if (visit->directory.path)
        remove_terminal(visit);
    library_finish(&visit->library);
    agent_text_finish(&tools_answer);
    agent_text_finish(&unused);
    show_progress("");
    return ok ? DONE : FAILED;
}

enum exit_status visit_run(struct visit *visit, const char *options)
{
    waiting_begin(visit->library.agent, typed_duration(options));
    visit_begin(visit, options);
    while (visit_poll(visit) && waiting_pause(visit->jvm))
        ;
    return visit_end(visit);
}

void answer_finish(struct answer *answer)
{
    agent_text_finish(&answer->out);
    agent_text_finish(&answer->err);
    agent_text_finish(&answer->file);
}
