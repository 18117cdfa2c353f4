/* In place of agent_util/output/gzip.c, so that the course can build jvmtiCheck without zlib. */
#include "agent_log.h"

void agent_gzip(struct agent_text *text)
{
    text->failed = !agent_fail("The course's own build cannot compress a file");
}
