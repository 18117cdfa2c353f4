/* The option async, on a system that is not Linux. */
#include "../async.h"

const char *async_obstacle(JNIEnv *jni)
{
    return "Linux";
}

const struct sampler async_sampler = {0};
