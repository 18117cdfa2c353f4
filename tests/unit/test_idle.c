#include "profile/internal.h"
#include "unit.h"

#define METHOD(klass, method)                                                                      \
    {                                                                                              \
        &(struct agent_method){.class_name = (klass), .name = (method)}, 0, 0                      \
    }

static void a_worker_is_idle_only_while_it_waits_for_work(void **state)
{
    const struct agent_frame
        park = METHOD("java.util.concurrent.locks.LockSupport", "park"),
        take = METHOD("java.util.concurrent.LinkedBlockingQueue", "take"),
        lock = METHOD("java.util.concurrent.locks.ReentrantLock", "lock"),
        task = METHOD("a.Task", "run"),
        worker = METHOD("java.util.concurrent.ForkJoinPool", "runWorker"),
        loop = METHOD("org.apache.zookeeper.server.SyncRequestProcessor", "run"),
        reserved = METHOD("org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread",
                          "reservedWait");
    assert_true(agent_frames_are_idle((struct agent_frame[]){park, worker}, 2));
    assert_true(agent_frames_are_idle((struct agent_frame[]){park, take, reserved}, 3));
    assert_true(agent_frames_are_idle((struct agent_frame[]){park, take, loop}, 3));
    assert_false(agent_frames_are_idle((struct agent_frame[]){park, lock, loop}, 3));
    assert_false(agent_frames_are_idle((struct agent_frame[]){park, take, task, worker}, 4));
}

static void an_event_loop_is_idle_only_while_it_selects(void **state)
{
    const struct agent_frame epoll = METHOD("sun.nio.ch.EPoll", "wait"),
                             select = METHOD("sun.nio.ch.SelectorImpl", "select"),
                             read = METHOD("sun.nio.ch.SocketChannelImpl", "read"),
                             loop = METHOD("org.apache.zookeeper.server.SelectorThread", "select"),
                             run = METHOD("org.apache.zookeeper.server.SelectorThread", "run"),
                             client = METHOD("com.acme.Client", "awaitAnswer");
    assert_true(agent_frames_are_idle((struct agent_frame[]){epoll, select, loop, run}, 4));
    assert_false(agent_frames_are_idle((struct agent_frame[]){read, loop, run}, 3));
    assert_false(agent_frames_are_idle((struct agent_frame[]){epoll, select, client}, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_is_idle_only_while_it_waits_for_work),
        cmocka_unit_test(an_event_loop_is_idle_only_while_it_selects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
