/* Holds a thread in a critical section until the file "go" exists, and then reads an option. */
#include <pthread.h>
#include <unistd.h>

#include "agent.h"

static const char *word;

static void *hold(void *unused)
{
    if (!agent_enter())
        return NULL;
    agent_print("holding");
    while (access("go", F_OK) != 0)
        usleep(1000);
    agent_print("%s", word);
    agent_leave();
    return NULL;
}

static bool setup(JavaVM *vm)
{
    return true;
}

static bool start(JNIEnv *jni)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, hold, NULL) == 0;
}

static const struct agent agent = {
    .name = "holder",
    .options = (const struct agent_option[]){{"word", .text = &word}, {0}},
    .one_shot = true,
    .setup = setup,
    .start = start,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
