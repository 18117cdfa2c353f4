/* Exact numbers of any size: those of BigDecimal and BigInteger, and those that a user types. */
#include <inttypes.h>

#include "values/internal.h"

enum {
    MOST_WORDS = 128, /* of a magnitude; these make 1,234 digits at most */
    BILLION = 1000000000,
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads what follows the e of 1e-9. Returns where it ends, or NULL. */
static const char *parse_exponent(const char *text, int64_t *exponent)
{
    int sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    if (!is_digit(*text))
        return NULL;
    for (; is_digit(*text) && *exponent < BILLION; text++)
        *exponent = *exponent * 10 + (*text - '0');
    *exponent *= sign;
    return text;
}

bool agent_parse_decimal(const char *text, struct decimal *number)
{
    bool has_digit = false, has_point = false;
    *number = (struct decimal){.sign = *text == '-' ? -1 : 1};
    text += *text == '-' || *text == '+';
    for (; is_digit(*text) || (*text == '.' && !has_point); text++) {
        if (number->count == MOST_DIGITS)
            return false;
        if (*text == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        number->scale += has_point;
        if (*text != '0' || number->count > 0)
            number->digits[number->count++] = *text;
    }
    int64_t exponent = 0;
    if (*text == 'e' || *text == 'E')
        text = parse_exponent(text + 1, &exponent);
    number->scale -= exponent;
    if (number->count == 0)
        number->sign = 0;
    return has_digit && text && !*text;
}

/* The words are a magnitude, the highest first. Each division by a billion gives nine digits. */
static void set_digits(struct decimal *number, uint32_t *words, int count)
{
    char *end = number->digits + MOST_DIGITS, *first = end;
    for (int top = 0; top < count;) {
        uint64_t rest = 0;
        for (int i = top; i < count; i++) {
            rest = rest << 32 | words[i];
            words[i] = (uint32_t)(rest / BILLION);
            rest %= BILLION;
        }
        while (top < count && words[top] == 0)
            top++;
        for (int i = 0; i < 9 && (rest > 0 || top < count); i++, rest /= 10)
            *--first = (char)('0' + rest % 10);
    }
    number->count = (int)(end - first);
    memmove(number->digits, first, number->count);
}

static bool read_integer(JNIEnv *jni, jobject object, const struct layout *layout,
                         struct decimal *number)
{
    uint32_t words[MOST_WORDS];
    jarray magnitude = object_at(jni, object, layout, 1);
    jsize count = magnitude ? (*jni)->GetArrayLength(jni, magnitude) : 0;
    bool is_readable = magnitude && count <= MOST_WORDS;
    if (is_readable) {
        (*jni)->GetIntArrayRegion(jni, magnitude, 0, count, (jint *)words);
        set_digits(number, words, count);
        number->sign = int_at(jni, object, layout, 0);
    }
    (*jni)->DeleteLocalRef(jni, magnitude);
    return is_readable;
}

bool agent_read_decimal(const struct reader *reader, jobject object, const struct layout *layout,
                        struct decimal *number)
{
    JNIEnv *jni = reader->jni;
    number->scale = 0;
    if (layout->shape == BIG_INTEGER)
        return read_integer(jni, object, layout, number);
    number->scale = int_at(jni, object, layout, 2);
    int64_t small = (*jni)->GetLongField(jni, object, layout->ids[0]);
    if (small != INT64_MIN) { /* which says that the BigInteger has the value */
        uint64_t magnitude = small < 0 ? -small : small;
        set_digits(number, (uint32_t[]){(uint32_t)(magnitude >> 32), (uint32_t)magnitude}, 2);
        number->sign = (small > 0) - (small < 0);
        return true;
    }
    jobject large = object_at(jni, object, layout, 1);
    layout = large ? agent_layout_of(reader, large) : NULL;
    bool is_read =
        layout && layout->shape == BIG_INTEGER && read_integer(jni, large, layout, number);
    (*jni)->DeleteLocalRef(jni, large);
    return is_read;
}

int agent_compare_decimals(const struct decimal *a, const struct decimal *b)
{
    if (a->sign != b->sign || a->sign == 0)
        return a->sign - b->sign;
    int64_t more_places = (a->count - a->scale) - (b->count - b->scale); /* before the point */
    if (more_places != 0)
        return more_places > 0 ? a->sign : -a->sign;
    for (int i = 0; i < a->count || i < b->count; i++) {
        int difference = (i < a->count ? a->digits[i] : '0') - (i < b->count ? b->digits[i] : '0');
        if (difference != 0)
            return difference * a->sign;
    }
    return 0;
}

void agent_append_decimal(struct agent_text *out, const struct decimal *number)
{
    const char *digits = number->count ? number->digits : "0";
    int count = number->count ? number->count : 1;
    int64_t places = count - number->scale; /* before the point */
    agent_appendf(out, "%s", number->sign < 0 ? "-" : "");
    if (number->scale == 0)
        agent_append(out, digits, count);
    else if (number->scale < 0 || places < -5)
        agent_appendf(out, "%c%s%.*sE%+" PRId64, digits[0], count > 1 ? "." : "", count - 1,
                      digits + 1, places - 1);
    else if (places > 0)
        agent_appendf(out, "%.*s.%.*s", (int)places, digits, (int)number->scale, digits + places);
    else
        agent_appendf(out, "0.%.*s%.*s", (int)-places, "00000", count, digits);
}
