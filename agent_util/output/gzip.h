/* Apart from internal.h, so that only the files that compress need zlib's header. */
#ifndef AGENT_OUTPUT_GZIP_H
#define AGENT_OUTPUT_GZIP_H

#include <zlib.h>

#include "agent_text.h"

/* Sets a zeroed z_stream up to write the gzip format. False if memory ran out. */
bool agent_gzip_begin(z_stream *zlib, int level);
/* Turns a text into one gzip member. Readers take any number of members as one file. */
void agent_gzip(struct agent_text *text);

#endif
