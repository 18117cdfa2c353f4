/* Nothing in the JVM says why a thread waits, so the pools are known by name. */
#include <string.h>

#include "profile/internal.h"

enum {
    MOST_VERDICTS = 20000
};

static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table verdicts; /* a bool for each array of frames; guarded by lock */

/* Methods that do nothing but wait for the next task. */
static const struct agent_filter waits_for_work = {
    .include = "*.ThreadPoolExecutor.getTask;" /* the JDK's, and Tomcat's copy */
               "*.ForkJoinPool.awaitWork;"
               "java.util.concurrent.ForkJoinPool.runWorker;"
               "java.util.concurrent.DelayScheduler.loop;"
               "java.util.TimerThread.mainLoop;"
               "java.lang.ref.ReferenceQueue.remove;"
               "java.lang.ref.Reference.waitForReferencePendingList;"
               "java.lang.ref.Reference.tryHandlePending;"
               "java.lang.VirtualThread.takeVirtualThreadListToUnblock;"
               "java.net.ServerSocket.accept;"
               "sun.nio.ch.ServerSocketChannelImpl.accept;"
               "sun.nio.ch.EPollPort$EventHandlerTask.poll;"
               "sun.nio.ch.Poller.pollLoop;"
               "sun.nio.ch.Poller.pollerLoop;"
               "sun.nio.ch.Poller.subPollerLoop;"
               "java.awt.EventQueue.getNextEvent;"
               "*.QueuedThreadPool$Runner.idleJobPoll;" /* Jetty */
               "*.QueuedThreadPool.idleJobPoll;"
               "*.QueuedThreadPool.join;"
               "*.ReservedThreadExecutor$ReservedThread.reservedWait;"
               "*.ReservedThreadExecutor$ReservedThread.waitForTask;"
               "*.SingleThreadEventExecutor.takeTask;" /* Netty */
               "*.GlobalEventExecutor.takeTask;"
               "*.channel.epoll.Native.epollWait;"
               "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.park",
};

/* Loops that also do the work. They are idle only while they call one of the waits below. */
static const struct agent_filter serves_a_queue = {
    .include = "org.apache.zookeeper.*.run;"
               "org.apache.zookeeper.*.select;"
               "org.apache.zookeeper.*.doTransport;"
               "ch.qos.logback.core.AsyncAppenderBase$Worker.run;"
               "*.ManagedSelector*elect;"   /* Jetty: select and nioSelect */
               "*.channel.nio.Nio*.select;" /* Netty */
               "*.NioEndpoint$Poller.run;"  /* Tomcat */
               "sun.net.httpserver.ServerImpl$Dispatcher.run;"
               "jdk.internal.net.http.HttpClientImpl$SelectorManager.run",
};

static const struct agent_filter waits = {
    .include = "*take;*poll;"
               "sun.nio.ch.SelectorImpl.select;"
               "*.SelectedSelectionKeySetSelector.select;"
               "java.lang.Object.wait;"
               "java.lang.Thread.sleep;"
               "java.util.concurrent.CountDownLatch.await",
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
        if (is_in(&waits_for_work, method) ||
            (i > 0 && is_in(&serves_a_queue, method) && is_in(&waits, frames[i - 1].method)))
            return true;
        if (is_named(method, "run", "doExec"))
            return false;
    }
    return false;
}

bool agent_is_idle(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count)
{
    count = count < AGENT_IDLE_DEPTH ? count : AGENT_IDLE_DEPTH;
    agent_lock(&lock);
    _Atomic bool *known = agent_table_find(&verdicts, frames, count * sizeof *frames);
    agent_unlock(&lock);
    if (known)
        return *known;

    struct agent_frame named[AGENT_IDLE_DEPTH];
    bool verdict =
        agent_frames_are_idle(named, agent_name_frames(jvmti, jni, frames, count, named));
    agent_lock(&lock);
    if (agent_table_count(&verdicts) < MOST_VERDICTS &&
        (known = agent_table_put(&verdicts, frames, count * sizeof *frames, sizeof *known)))
        *known = verdict;
    agent_unlock(&lock);
    return verdict;
}

void agent_idle_finish(void)
{
    agent_table_finish(&verdicts);
}
