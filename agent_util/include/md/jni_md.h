/* What jni.h asks of the machine, for 64-bit Windows and macOS. It differs from a JDK's own only
 * in the types' names, which here agree with PRId32 and PRId64 as they do on Linux. */
#ifndef AGENT_JNI_MD_H
#define AGENT_JNI_MD_H

#include <stdint.h>

#ifdef _WIN32
#define JNIEXPORT __declspec(dllexport)
#define JNIIMPORT __declspec(dllimport)
#else
#define JNIEXPORT __attribute__((visibility("default")))
#define JNIIMPORT JNIEXPORT
#endif
#define JNICALL

typedef int8_t jbyte;
typedef int32_t jint;
typedef int64_t jlong;

#endif
