/* The way of sampling that needs only JVMTI: for mode=wall, and for async=n. */
#ifndef PLAIN_H
#define PLAIN_H

#include "samples.h"

extern const struct sampler plain_sampler;

#endif
