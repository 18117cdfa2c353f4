/* Reads when=, show=, expand= and hide=. */
#include <stdlib.h>

#include "agent_options.h"
#include "os/internal.h"
#include "values/paths.h"

#define SPACE " \t\r\n"

enum {
    LOOSE_REFERENCES = 12 /* that the conditions may leave behind, as agent_values.h promises */
};

static bool refuse(const struct path *path, const char *cause)
{
    return agent_fail("Cannot read %.200s: %s", path->option, cause);
}

/* Copies the name at *text, and moves on past it. NULL, and logged, if there is none. */
static char *read_name(const struct path *path, const char **text)
{
    *text += strspn(*text, SPACE);
    size_t size = strcspn(*text, SPACE ".[]()\"'=!<>&|+*/");
    if (size == 0) {
        refuse(path, "a name is missing; a path is as in order.lines[0].price");
        return NULL;
    }
    char *name = agent_calloc(size + 1, 1);
    if (name)
        memcpy(name, *text, size);
    *text += size;
    return name;
}

/* *text is just after a '['. */
static bool read_index(const struct path *path, const char **text, int32_t *index)
{
    const char *digits = *text + strspn(*text, SPACE);
    size_t count = strspn(digits, "0123456789");
    const char *end = digits + count + strspn(digits + count, SPACE);
    long long number = strtoll(digits, NULL, 10);
    if (count == 0 || *end != ']' || number > INT32_MAX)
        return refuse(path, "an index is a whole number from 0 up, as in lines[2]");
    *index = (int32_t)number;
    *text = end + 1;
    return true;
}

static bool read_steps(struct path *path)
{
    const char *text = path->head.text;
    if (!(path->head.variable = read_name(path, &text)))
        return false;
    while (*(text += strspn(text, SPACE))) {
        char mark = *text++;
        if (mark == '(')
            return refuse(path, "no method can be called; name the field that it would return");
        if (mark != '.' && mark != '[')
            return refuse(path,
                          "a path has only names, dots and indexes, as in order.lines[0].price");
        if (path->step_count == MOST_STEPS)
            return refuse(path, "a path has at most 16 steps");
        struct step *step = &path->steps[path->step_count++];
        if (mark == '.' ? !(step->name = read_name(path, &text))
                        : !read_index(path, &text, &step->index))
            return false;
        step->classes.field_name = step->name;
        step->asks_size =
            step->name && (strcmp(step->name, "size") == 0 || strcmp(step->name, "length") == 0);
    }
    return true;
}

/* From modified UTF-8 to the chars of a Java string. False if there are too many. */
static bool set_chars(struct wanted *wanted)
{
    for (const unsigned char *at = (unsigned char *)wanted->text; *at;) {
        if (wanted->length == MOST_WANTED_CHARS)
            return false;
        int more = (*at >= 0xC0) + (*at >= 0xE0);
        unsigned c = more ? *at & 0x3FU >> more : *at;
        for (at++; more > 0 && *at; more--)
            c = c << 6 | (*at++ & 0x3F);
        wanted->chars[wanted->length++] = (jchar)c;
    }
    return true;
}

/* Prepares the exact comparison of the decimal with any long. */
static void set_whole(struct wanted *wanted)
{
    const struct decimal *number = &wanted->decimal;
    uint64_t whole = 0, most = (uint64_t)INT64_MAX + (number->sign < 0);
    int64_t places = number->sign ? number->count - number->scale : 0; /* before the point */
    bool has_rest = false;
    for (int64_t i = 0; !has_rest && (i < places || i < number->count); i++) {
        unsigned digit = i < number->count ? number->digits[i] - '0' : 0;
        has_rest = i < places ? whole > (most - digit) / 10 : digit != 0;
        if (i < places)
            whole = has_rest ? most : whole * 10 + digit;
    }
    wanted->whole = (int64_t)(number->sign < 0 ? 0 - whole : whole);
    wanted->rest = has_rest ? number->sign : 0;
}

static void set_numbers(struct wanted *wanted)
{
    const char *text = wanted->text;
    wanted->is_decimal = agent_parse_decimal(text, &wanted->decimal);
    wanted->is_real = wanted->is_decimal || strcmp(text, "NaN") == 0 ||
                      strcmp(text + (*text == '-'), "Infinity") == 0;
    if (wanted->is_decimal)
        set_whole(wanted);
    void *hosts = agent_use_c_locale();
    wanted->as_double = strtod(text, NULL);
    wanted->as_float = strtof(text, NULL);
    agent_restore_locale(hosts);
}

static bool read_wanted(struct path *path, char *text)
{
    struct wanted *wanted = &path->wanted;
    size_t size = strlen(text);
    bool is_quoted = *text == '"' || *text == '\'';
    if (size == 0)
        return refuse(path, "a value is missing; the empty string is \"\"");
    if (is_quoted && (size < 2 || text[size - 1] != *text))
        return refuse(path, "the value must end with its quote, and cannot hold a ',' or ';'");
    if (!is_quoted && (strstr(text, "&&") || strstr(text, "||")))
        return refuse(path, "there is no && or ||; repeat when= for conditions that must all hold");
    if (is_quoted)
        text[size - 1] = '\0';
    if (!(wanted->text = agent_strdup(text + is_quoted)))
        return false;
    wanted->is_null = !is_quoted && strcmp(text, "null") == 0;
    wanted->is_true = agent_same_word(wanted->text, "true");
    wanted->is_false = agent_same_word(wanted->text, "false");
    if (wanted->is_null && !is_equality(path))
        return refuse(path, "null goes only with == and !=");
    set_numbers(wanted);
    return set_chars(wanted) || refuse(path, "a value has at most 500 characters");
}

/* Reads the operator and what follows it, and cuts both from the item. */
static bool read_comparison(struct path *path, char *item)
{
    static const struct {
        const char *text;
        unsigned accepted;
    } operators[] = {
        {"==", EQUAL},        {"!=", LESS | GREATER | DIFFERENT},
        {"<", LESS},          {">", GREATER},
        {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL},
    };
    char *sign = item + strcspn(item, "=!<>");
    size_t size = strspn(sign, "=!<>");
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (strlen(operators[i].text) == size && strncmp(sign, operators[i].text, size) == 0)
            path->accepted = operators[i].accepted;
    }
    if (size == 1 && *sign == '=')
        return refuse(path, "to compare, write == and not a single =");
    if (!path->accepted)
        return refuse(path, "a condition needs one of == != < > <= >=, as in order.id==7");
    *sign = '\0';
    return read_wanted(path, agent_trim(sign + size));
}

static bool add_path(struct agent_path **end, bool is_condition, char *item)
{
    for (; *end; end = &(*end)->next) {
        if (!is_condition && strcmp((*end)->text, item) == 0)
            return true; /* given twice */
    }
    struct path *path = agent_calloc(1, sizeof *path);
    if (!path)
        return false;
    *end = &path->head;
    struct agent_text option = {0};
    agent_appendf(&option, "%s=%s", is_condition ? "when" : "show", item);
    path->option = option.bytes;
    if (option.failed || (is_condition && !read_comparison(path, item)))
        return false;
    path->head.text = agent_strdup(agent_trim(item));
    return path->head.text && read_steps(path);
}

static bool add_paths(struct agent_path **paths, bool is_condition, const char *list)
{
    char *copy = agent_modified_utf8(list ? list : "");
    bool ok = copy != NULL;
    for (char *rest = copy; ok && rest;) {
        char *item = agent_trim(strsep(&rest, ";"));
        ok = !*item || add_path(paths, is_condition, item);
    }
    free(copy);
    return ok;
}

static void free_paths(struct agent_path **paths, JNIEnv *jni)
{
    for (struct path *path; (path = (struct path *)*paths);) {
        *paths = path->head.next;
        for (struct step *step = path->steps; step < path->steps + path->step_count; step++) {
            agent_class_cache_finish(&step->classes, jni);
            free(step->check.problem);
            free(step->name);
        }
        agent_class_cache_finish(&path->end_classes, jni);
        free(path->variable_check.problem);
        free(path->comparison_check.problem);
        free(path->wanted.text);
        free((char *)path->head.text);
        free((char *)path->head.variable);
        free(path->option);
        free(path);
    }
}

void agent_values_finish(struct agent_values *values, JNIEnv *jni)
{
    free_paths(&values->conditions, jni);
    free_paths(&values->shown, jni);
    agent_set_hidden(NULL);
    agent_set_expand(-1);
    if (jni)
        agent_filler_finish(jni);
}

bool agent_values_init(struct agent_values *values)
{
    agent_values_finish(values, NULL);
    if (!add_paths(&values->conditions, true, values->when) ||
        !add_paths(&values->shown, false, values->show) || !agent_set_hidden(values->hide)) {
        agent_values_finish(values, NULL);
        return false;
    }
    agent_set_expand(values->has_expand ? (int)values->expand : -1);
    int references = 0; /* two for each step, and two for the comparison */
    for (struct agent_path *head = values->conditions; head; head = head->next) {
        struct path *path = (struct path *)head;
        references += 2 * path->step_count + 2;
        path->needs_frame = references > LOOSE_REFERENCES;
    }
    return true;
}
