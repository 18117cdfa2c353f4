#include "places.h"

static const char *const jdk[] = {"java.", "javax.", "jdk.", "sun.", "com.sun.", NULL};

/* clang-format off */
static const char *const libraries[] = {
    /* Languages */
    "scala.", "kotlin.", "kotlinx.", "clojure.", "groovy.", "org.codehaus.groovy.",
    /* Servers and frameworks */
    "jakarta.", "org.apache.", "org.eclipse.jetty.", "io.netty.", "io.undertow.", "io.vertx.",
    "io.grpc.", "io.quarkus.", "org.springframework.", "org.jboss.", "org.glassfish.", "akka.",
    "reactor.", "io.reactivex.",
    /* Databases */
    "org.hibernate.", "com.zaxxer.", "org.postgresql.", "com.mysql.", "org.mariadb.", "org.h2.",
    /* Logging and data */
    "org.slf4j.", "ch.qos.logback.", "com.fasterxml.", "com.google.common.", "com.google.gson.",
    "com.google.protobuf.",
    NULL,
};
/* clang-format on */

/* The class that the JVM makes for a lambda has no source, and only passes the call on. */
bool is_outside_jdk(const struct frame *frame)
{
    return !is_remark(frame->method) && !starts_with_any(frame->method, jdk) &&
           !strstr(frame->method, "$$Lambda");
}

bool is_programs_own(const struct frame *frame)
{
    return is_outside_jdk(frame) && !starts_with_any(frame->method, libraries);
}

size_t own_frame(const struct frame *frames, size_t depth)
{
    for (size_t i = 0; i < depth; i++) {
        if (is_programs_own(&frames[i]))
            return i;
    }
    for (size_t i = 0; i < depth; i++) {
        if (is_outside_jdk(&frames[i]))
            return i;
    }
    return 0;
}

/* The frame itself, if it has no caller of the program's own. */
static size_t own_caller(const struct frame *frames, size_t depth)
{
    size_t own = own_frame(frames, depth);
    for (size_t i = own + 1; i < depth; i++) {
        if (is_programs_own(&frames[i]))
            return i;
    }
    return own;
}

static void gather(struct agent_table *places, const struct samples *samples,
                   bool (*test)(const struct sample *sample),
                   size_t (*choose)(const struct frame *frames, size_t depth))
{
    struct agent_table lines = {0}; /* an amount for each method, line and type */
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        if (test && !test(sample))
            continue;
        size_t own = choose(sample->frames, sample->depth);
        const char *method = sample->frames[own].method;
        struct place *place =
            needed(agent_table_put(places, method, strlen(method), sizeof *place));
        place->count += sample->count;
        place->amount += sample->amount;

        char *key = text_of("%s:%d %s", method, sample->frames[own].line, sample->type);
        int64_t *line_amount = needed(agent_table_put(&lines, key, strlen(key), sizeof(int64_t)));
        free(key);
        *line_amount += sample->amount;
        if (*line_amount > place->line_amount) {
            place->line_amount = *line_amount;
            place->example = sample;
            place->own = own;
        }
    }
    agent_table_finish(&lines);
}

void places_gather(struct agent_table *places, const struct samples *samples,
                   bool (*test)(const struct sample *sample))
{
    gather(places, samples, test, own_frame);
}

void places_gather_callers(struct agent_table *places, const struct samples *samples,
                           bool (*test)(const struct sample *sample))
{
    gather(places, samples, test, own_caller);
}
