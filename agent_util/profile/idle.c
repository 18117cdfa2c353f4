/* Tells a thread that waits for work from one that waits for a lock or a result. Nothing in the JVM
 * says which it is, so the pools are known by name. */
#include <string.h>

#include "agent_filter.h"
#include "agent_stacks.h"

/* Methods that do nothing but wait for the next task. */
static const struct agent_filter waits_for_work = {
    .include = "*.ThreadPoolExecutor.getTask;" /* the JDK's, and Tomcat's copy */
               "*.ForkJoinPool.awaitWork;"
               "java.util.concurrent.ForkJoinPool.runWorker;"
               "java.util.concurrent.DelayScheduler.loop;"
               "java.lang.ref.ReferenceQueue.remove;"
               "sun.nio.ch.Poller.subPollerLoop;"
               "java.awt.EventQueue.getNextEvent;"
               "*.QueuedThreadPool$Runner.idleJobPoll;" /* Jetty */
               "*.QueuedThreadPool.idleJobPoll;"
               "*.ReservedThreadExecutor$ReservedThread.reservedWait;"
               "*.ReservedThreadExecutor$ReservedThread.waitForTask;"
               "*.SingleThreadEventExecutor.takeTask;" /* Netty */
               "*.GlobalEventExecutor.takeTask;"
               "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.park",
};

/* Loops that also do the work. They are idle only while they take from their queue. */
static const struct agent_filter serves_a_queue = {
    .include = "org.apache.zookeeper.*.run;ch.qos.logback.core.AsyncAppenderBase$Worker.run",
};

static bool is_in(const struct agent_filter *list, const struct agent_method *method)
{
    return agent_filter_method(list, method->class_name, method->name);
}

static bool is_named(const struct agent_method *method, const char *name, const char *other_name)
{
    return strcmp(method->name, name) == 0 || strcmp(method->name, other_name) == 0;
}

/* A task runs above its pool's methods too, so the search ends at the method that began a task. */
bool agent_frames_are_idle(const struct agent_frame *frames, size_t count)
{
    for (size_t i = 0; i < count && i < AGENT_IDLE_DEPTH; i++) {
        const struct agent_method *method = frames[i].method;
        if (is_in(&waits_for_work, method))
            return true;
        if (is_named(method, "run", "doExec"))
            return i > 0 && is_named(frames[i - 1].method, "take", "poll") &&
                   is_in(&serves_a_queue, method);
    }
    return false;
}
