/* The option async, on a system that is not Linux. */
#include "../async.h"

bool async_check(void)
{
    return agent_fail("Option async needs Linux");
}

bool async_start(JNIEnv *jni)
{
    return async_check();
}

void async_drain(JNIEnv *jni)
{
}

void async_release_signal(void)
{
}

void async_stop(void)
{
}
