/* Gives each record to the file that checks it. */
#include "replay.h"

#include <stdio.h>

void check(struct reader *trace, struct program *program)
{
    replay = (struct replay){.trace = trace, .program = program};
    char previous = 0;
    for (struct record record; reader_record(trace, &record); replay.records++) {
        if (previous == 'D' && record.letter != 'D') {
            REQUIRE(record_ticks(&record), 11, "%c follows a D, where only a tick may",
                    record.letter);
            end_run_of_deaths();
        }
        if (record_ticks(&record))
            check_tick(&record);
        else if (record.type)
            check_allocation(&record);
        else if (record.letter == 'U')
            check_store(&record);
        else if (record.letter == 'R')
            check_use(&record);
        else if (record.letter == 'D')
            check_death(&record);
        replay.has_begun |= record.letter != 'I';
        previous = record.letter;
    }
    end_run_of_deaths();
    REQUIRE(replay.records > 0, 1, "the trace has no records");
    printf("%s: properties 1 to %d hold: %" PRIu64 " records, %" PRIu64 " objects, %" PRIu64
           " deaths\n",
           replay.trace->path, replay.has_uses ? 12 : 11, replay.records, replay.objects,
           replay.deaths);
}
