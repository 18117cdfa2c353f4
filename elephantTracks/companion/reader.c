#include <errno.h>
#include <string.h>

#include "agent_os.h"
#include "etrace.h"

/* How many numbers each record has. U has one fewer without showFields. */
static const uint8_t numbers_of[256] = {
    ['N'] = 5, ['A'] = 5, ['I'] = 5, ['V'] = 5, ['P'] = 5, ['U'] = 5, ['C'] = 5,
    ['X'] = 4, ['T'] = 4, ['H'] = 4, ['M'] = 3, ['E'] = 3, ['D'] = 2, ['R'] = 2,
};

/* One more than each digit's value. */
static const uint8_t digits[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['a'] = 11, 12, 13, 14, 15, 16,
};

void reader_open(struct reader *reader, const char *path)
{
    reader->path = path;
    reader->line = 0;
    reader->at = reader->end = reader->buffer;
    /* Only zlib reads from the stream, and closes its descriptor. */
    FILE *stream = strcmp(path, "-") == 0 ? stdin : agent_open_file(path, "r");
    reader->file = stream ? gzdopen(fileno(stream), "rb") : NULL;
    if (!reader->file)
        give_up("Cannot read %s: %s", path, strerror(errno));
    gzbuffer(reader->file, READER_BUFFER / 8);
}

/* Called in the middle of a line. False at the end of the file. */
static bool refill(struct reader *reader)
{
    size_t kept = reader->end - reader->at;
    if (kept == sizeof reader->buffer)
        BAD_SYNTAX(reader, "the line is too long");
    memmove(reader->buffer, reader->at, kept);
    int got = gzread(reader->file, reader->buffer + kept, sizeof reader->buffer - kept);
    if (got <= 0) {
        int error;
        gzerror(reader->file, &error);
        if (error == Z_ERRNO)
            give_up("Cannot read %s: %s", reader->path, strerror(errno));
        if (error != Z_OK)
            BAD_SYNTAX(reader, "the compressed data is damaged or cut short");
        if (kept > 0)
            BAD_SYNTAX(reader, "the file ends in the middle of a line, with no line feed");
        if (reader->line == 1)
            BAD_SYNTAX(reader, "the file is empty");
        return false;
    }
    reader->at = reader->buffer;
    reader->end = reader->buffer + kept + got;
    return true;
}

char *reader_line(struct reader *reader)
{
    char *newline;
    reader->line++;
    while (!(newline = memchr(reader->at, '\n', reader->end - reader->at))) {
        if (!refill(reader))
            return NULL;
    }
    char *line = reader->at;
    if (newline == line)
        BAD_SYNTAX(reader, "the line is empty");
    if (*line != '#' && (newline[-1] == '\r' || newline[-1] == ' '))
        BAD_SYNTAX(reader, "the line ends with a %s",
                   newline[-1] == ' ' ? "space" : "carriage return");
    *newline = '\0';
    reader->at = newline + 1;
    return line;
}

static char *read_number(const struct reader *reader, char *at, unsigned base, uint64_t *number)
{
    const char *start = at;
    uint64_t value = 0;
    for (unsigned digit; (digit = digits[(unsigned char)*at] - 1U) < base; at++)
        value = value * base + digit;
    ptrdiff_t length = at - start;
    if (length == 0 || length > (base == 16 ? 16 : 19) || (length > 1 && *start == '0') ||
        (*at && *at != ' '))
        BAD_SYNTAX(reader, "a column is not a %s number without padding",
                   base == 16 ? "lower-case hexadecimal" : "decimal");
    *number = value;
    return at;
}

static bool is_descriptor(const char *type)
{
    const char *element = type + strspn(type, "[");
    if (*element != 'L')
        return element > type && *element && strchr("BCDFIJSZ", *element) && !element[1];
    const char *end = element + strcspn(element, ";[");
    return end > element + 1 && strcmp(end, ";") == 0;
}

static void read_allocation(const struct reader *reader, const struct record *record)
{
    if (!is_descriptor(record->type))
        BAD_SYNTAX(reader, "the type is not the descriptor of a class or an array");
    if (record->made.length != 0 && *record->type != '[')
        BAD_SYNTAX(reader, "an object that is no array has a length");
}

bool reader_record(struct reader *reader, struct record *record)
{
    char *at;
    do
        at = reader_line(reader);
    while (at && *at == '#');
    if (!at)
        return false;

    char letter = *at++;
    int wanted = numbers_of[(unsigned char)letter], count = 0;
    if (!wanted)
        BAD_SYNTAX(reader, "the line does not begin with the letter of a record");
    bool allocates = wanted == MAX_NUMBERS && letter != 'U' && letter != 'C';
    char *type = NULL, *type_end = NULL;
    while (*at == ' ' && count < wanted) {
        if (allocates && count == 2 && !type) {
            type = at + 1;
            at = type_end = type + strcspn(type, " ");
        } else {
            at = read_number(reader, at + 1, letter == 'C' ? 10 : 16, &record->numbers[count++]);
        }
    }
    if (at + 1 != reader->at || count < wanted - (letter == 'U'))
        BAD_SYNTAX(reader, "%c needs %d columns after its letter", letter, wanted + allocates);

    record->letter = letter;
    record->count = count;
    record->type = type;
    if (type) {
        *type_end = '\0';
        read_allocation(reader, record);
    }
    return true;
}
