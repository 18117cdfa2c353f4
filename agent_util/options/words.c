/* Words and quantities as people type them. */
#include <stdlib.h>

#include "options/internal.h"

#define SPACE " \t\r\n\f\v"
#define SECOND INT64_C(1000000000)

/* clang-format off */
const struct agent_unit agent_no_units[] = {{"", 1}, {0}};
const struct agent_unit agent_byte_units[] = {
    {"", 1}, {"b", 1},
    {"k", 1 << 10}, {"kb", 1 << 10}, {"kib", 1 << 10},
    {"m", 1 << 20}, {"mb", 1 << 20}, {"mib", 1 << 20},
    {"g", 1 << 30}, {"gb", 1 << 30}, {"gib", 1 << 30},
    {0},
};
const struct agent_unit agent_time_units[] = {
    {"ns", 1}, {"us", 1000}, {"ms", 1000000},
    {"s", SECOND}, {"sec", SECOND},
    {"m", 60 * SECOND}, {"min", 60 * SECOND},
    {"h", 3600 * SECOND}, {"d", 86400 * SECOND},
    {0},
};
/* clang-format on */

char *agent_trim(char *text)
{
    text += strspn(text, SPACE);
    size_t size = strlen(text);
    while (size > 0 && strchr(SPACE, text[size - 1]))
        text[--size] = '\0';
    return text;
}

static bool same_letter(int a, int b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

bool agent_same_word(const char *a, const char *b)
{
    while (*a && same_letter(*a, *b))
        a++, b++;
    return *a == *b;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

int agent_word_distance(const char *typed, const char *known)
{
    enum {
        LONGEST = 32,
        SHORTEST_ABBREVIATION = 3
    };
    int rows = (int)strnlen(typed, LONGEST), columns = (int)strnlen(known, LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {{0}}; /* from typed[0..i) to known[0..j) */
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(typed[i - 1], known[j - 1]));
            if (i > 1 && j > 1 && same_letter(typed[i - 1], known[j - 2]) &&
                same_letter(typed[i - 2], known[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    bool is_abbreviation = rows >= SHORTEST_ABBREVIATION && rows < columns && cost[rows][rows] == 0;
    return is_abbreviation ? smaller(cost[rows][columns], 2) : cost[rows][columns];
}

void agent_keep_nearest(char **nearest, const char *typed, const char *known)
{
    if (!*nearest || agent_word_distance(typed, known) < agent_word_distance(typed, *nearest)) {
        free(*nearest);
        *nearest = agent_strdup(known);
    }
}

/* No number here is negative. False if the result is too large. */
static bool multiply_add(int64_t *number, int64_t factor, int64_t more)
{
    if (factor > 0 && *number > (INT64_MAX - more) / factor)
        return false;
    *number = *number * factor + more;
    return true;
}

/* Adds the digits at *text to *number, and multiplies *scale by ten for each. */
static bool read_digits(const char **text, int64_t *number, int64_t *scale)
{
    const char *first = *text;
    for (; **text >= '0' && **text <= '9'; ++*text) {
        if (!multiply_add(number, 10, **text - '0') || (scale && !multiply_add(scale, 10, 0)))
            return false;
    }
    return *text > first;
}

bool agent_read_quantity(const char *text, const struct agent_unit *units, int64_t *value)
{
    int64_t digits = 0, scale = 1;
    if (!read_digits(&text, &digits, NULL))
        return false;
    if (*text == '.') {
        text++;
        if (!read_digits(&text, &digits, &scale))
            return false;
    }
    text += strspn(text, SPACE);
    while (units->name && !agent_same_word(text, units->name))
        units++;
    /* Without a unit, 1.000 is one to some people and a thousand to others. */
    if (!units->name || (scale > 1 && units->size == 1) || !multiply_add(&digits, units->size, 0))
        return false;
    *value = digits / scale;
    return true;
}

bool agent_read_flag(const char *text, int64_t *value)
{
    static const char *const words[] = {"n",    "y",   "no", "yes", "false",
                                        "true", "off", "on", "0",   "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (agent_same_word(text, words[i])) {
            *value = (int64_t)(i % 2);
            return true;
        }
    }
    return false;
}
