/* The commands status and stop, which concern every agent in a JVM. */
#ifndef RUNNING_H
#define RUNNING_H

#include "jvm.h"

enum exit_status running_show(struct jvm *jvm);
enum exit_status running_stop(struct jvm *jvm);

#endif
