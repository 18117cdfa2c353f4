/* Reads what agent_util/profile/pprof.c writes, where each string, function and location comes
 * before its first use, and is numbered in turn. The JVM may be a stranger's, so every size and id
 * is checked. */
#include "evidence.h"

/* The fields of pprof's message Profile. pprof.c names those of the small messages. */
enum {
    SAMPLE = 2,
    LOCATION = 4,
    FUNCTION = 5,
    STRING_TABLE = 6,
    TIME_NANOS = 9,
    DURATION_NANOS = 10
};

struct bytes {
    const unsigned char *at, *end;
};

/* A field of a protocol buffer is a number, or a part: a string, a message or packed numbers. */
struct field {
    uint64_t id, number;
    struct bytes part;
};

struct frames {
    struct frame *items;
    size_t count, capacity;
};

struct reader {
    struct samples *samples;
    size_t sample_capacity, string_capacity;
    struct frames functions, locations;
    bool is_broken;
};

static uint64_t take_number(struct bytes *bytes)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && bytes->at != bytes->end; shift += 7) {
        number |= (uint64_t)(*bytes->at & 0x7F) << shift;
        if (*bytes->at++ < 0x80)
            break;
    }
    return number;
}

/* False at the end of the message, and at a part that goes beyond the end. */
static bool take_field(struct bytes *message, struct field *field)
{
    if (message->at == message->end)
        return false;
    uint64_t key = take_number(message), number = take_number(message);
    uint64_t size = (key & 7) == 2 ? number : 0;
    if (size > (uint64_t)(message->end - message->at))
        return false;
    *field = (struct field){key >> 3, number, {message->at, message->at + size}};
    message->at += size;
    return true;
}

static struct field find_field(struct bytes message, uint64_t id)
{
    for (struct field field; take_field(&message, &field);) {
        if (field.id == id)
            return field;
    }
    return (struct field){0};
}

static const char *string_at(struct reader *reader, uint64_t index)
{
    bool exists = index < reader->samples->string_count;
    reader->is_broken |= !exists;
    return exists ? reader->samples->strings[index] : "";
}

static struct frame frame_at(struct reader *reader, const struct frames *frames, uint64_t id)
{
    bool exists = id >= 1 && id <= frames->count;
    reader->is_broken |= !exists;
    return exists ? frames->items[id - 1] : (struct frame){"", "", 0};
}

static void add_frame(struct frames *frames, struct frame frame)
{
    if (agent_grow(&frames->items, &frames->capacity, frames->count + 1, sizeof frame))
        frames->items[frames->count++] = frame;
}

static void read_string(struct reader *reader, struct bytes text)
{
    struct samples *samples = reader->samples;
    if (agent_grow(&samples->strings, &reader->string_capacity, samples->string_count + 1,
                   sizeof *samples->strings))
        samples->strings[samples->string_count++] =
            needed(strndup((const char *)text.at, text.end - text.at));
}

static void read_function(struct reader *reader, struct bytes function)
{
    const char *name = string_at(reader, find_field(function, 2).number);
    const char *path = string_at(reader, find_field(function, 4).number);
    add_frame(&reader->functions, (struct frame){name, file_name_of(path), 0});
}

static void read_location(struct reader *reader, struct bytes location)
{
    struct bytes line = find_field(location, 4).part;
    struct frame frame = frame_at(reader, &reader->functions, find_field(line, 1).number);
    frame.line = (int)(find_field(line, 2).number & INT32_MAX);
    add_frame(&reader->locations, frame);
}

static void read_sample(struct reader *reader, struct bytes message)
{
    struct frames stack = {0};
    for (struct bytes ids = find_field(message, 1).part; ids.at != ids.end;)
        add_frame(&stack, frame_at(reader, &reader->locations, take_number(&ids)));
    struct bytes values = find_field(message, 2).part, label = find_field(message, 3).part;
    struct sample sample = {.frames = stack.items, .depth = stack.count};
    sample.count = (int64_t)take_number(&values);
    sample.amount = (int64_t)take_number(&values);
    sample.type = string_at(reader, find_field(label, 2).number);
    struct samples *samples = reader->samples;
    if (sample.amount > 0 && sample.depth > 0 &&
        agent_grow(&samples->items, &reader->sample_capacity, samples->count + 1, sizeof sample))
        samples->items[samples->count++] = sample;
    else
        free(stack.items);
}

bool samples_read(struct samples *samples, const struct agent_text *pprof)
{
    const unsigned char *start = (const unsigned char *)string_of(pprof);
    struct bytes profile = {start, start + pprof->size};
    struct reader reader = {.samples = samples};
    for (struct field field; !reader.is_broken && take_field(&profile, &field);) {
        if (field.id == STRING_TABLE)
            read_string(&reader, field.part);
        else if (field.id == FUNCTION)
            read_function(&reader, field.part);
        else if (field.id == LOCATION)
            read_location(&reader, field.part);
        else if (field.id == SAMPLE)
            read_sample(&reader, field.part);
        else if (field.id == TIME_NANOS)
            samples->time = (int64_t)field.number;
        else if (field.id == DURATION_NANOS)
            samples->length = (int64_t)field.number;
    }
    free(reader.functions.items);
    free(reader.locations.items);
    bool ok = !reader.is_broken && profile.at == profile.end && samples->length > 0;
    if (!ok)
        samples_finish(samples);
    return ok;
}

void samples_finish(struct samples *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        free(samples->items[i].frames);
    for (size_t i = 0; i < samples->string_count; i++)
        free(samples->strings[i]);
    free(samples->items);
    free(samples->strings);
    *samples = (struct samples){0};
}

double samples_rate(const struct samples *samples, int64_t amount)
{
    return samples->length > 0 ? (double)amount * SECOND / (double)samples->length : 0;
}

double samples_threads(const struct samples *samples, int64_t nanoseconds)
{
    return samples_rate(samples, nanoseconds) / SECOND;
}

int64_t samples_total(const struct samples *samples)
{
    int64_t total = 0;
    for (size_t i = 0; i < samples->count; i++)
        total += samples->items[i].amount;
    return total;
}

bool is_remark(const char *name)
{
    return *name == '[' || *name == '(';
}
