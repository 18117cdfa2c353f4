#include <string.h>

#include "minst.h"

struct name {
    int32_t number;
    char dotted[];
};

/* Guards the rest; its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table by_text;
static const char **by_number;
static size_t count, capacity;

int32_t names_number(const char *text)
{
    size_t size = strlen(text);
    agent_lock(&lock);
    struct name *name = agent_table_find(&by_text, text, size);
    if (!name && agent_grow(&by_number, &capacity, count + 1, sizeof *by_number) &&
        (name = agent_table_put(&by_text, text, size, sizeof *name + size + 1))) {
        for (size_t i = 0; i < size; i++)
            name->dotted[i] = (char)(text[i] == '/' ? '.' : text[i]);
        name->number = (int32_t)count;
        by_number[count++] = name->dotted;
    }
    agent_unlock(&lock);
    return name ? name->number : -1;
}

jstring JNICALL names_string(JNIEnv *jni, jclass hook, jint number)
{
    agent_lock(&lock);
    const char *text = by_number[number];
    agent_unlock(&lock);
    return (*jni)->NewStringUTF(jni, text);
}
