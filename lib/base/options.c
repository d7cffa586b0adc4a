#include "base/options.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/guard.h"
#include "base/number.h"

enum { HELP_COLUMN = 32, HELP_WIDTH = 100 };

typedef struct {
    bool help, version, list;
} requests;

static const tl_option request_options[] = {
    {"help", 'h', TL_OPTION_FLAG, offsetof(requests, help), NULL, "show this help"},
    {"version", 0, TL_OPTION_FLAG, offsetof(requests, version), NULL, "show the version"},
    {"list-options", 0, TL_OPTION_FLAG, offsetof(requests, list), NULL, NULL},
    {0},
};

/* An option, with the place of its value. */
typedef struct {
    const tl_option *option;
    void *value;
    const char *title;
    tl_given_options *given;
    size_t namesake; /* how far on the next option of this name is; or 0 */
} binding;

typedef TL_VECTOR(binding) bindings;

static void *value_of(const tl_option_group *group, const tl_option *option) {
    return (char *)group->settings + option->offset;
}

static void bind_group(bindings *all, const tl_option_group *group) {
    for (const tl_option *option = group->options; option->name; option++) {
        TL_EACH(earlier, *all)
            if (!earlier->namesake && strcmp(earlier->option->name, option->name) == 0)
                earlier->namesake = (size_t)(all->items + all->count - earlier);
        TL_PUSH(*all, (binding){option, value_of(group, option),
                                option == group->options ? group->title : NULL, group->given});
    }
}

static bool begins_name(tl_text given, const char *name) {
    for (size_t i = 0; i < given.size; i++)
        if ((given.data[i] == '_' ? '-' : given.data[i]) != name[i])
            return false;
    return given.size > 0;
}

static const binding *find_long(const bindings *all, tl_text given, tl_error *error) {
    const binding *first = NULL;
    const binding *second = NULL;
    TL_EACH(bound, *all) {
        if (!begins_name(given, bound->option->name))
            continue;
        if (!bound->option->name[given.size])
            return bound;
        if (bound->option->help &&
            !(first && strcmp(first->option->name, bound->option->name) == 0))
            *(first ? &second : &first) = bound;
    }
    if (second)
        tl_fail_usage(error, "--%.*s could be --%s or --%s; spell it out", TL_BRIEF(given),
                      first->option->name, second->option->name);
    else if (!first)
        tl_fail_usage(error, "unknown option --%.*s; see --help", TL_BRIEF(given));
    return second ? NULL : first;
}

static const binding *find_short(const bindings *all, char letter, tl_error *error) {
    TL_EACH(bound, *all)
        if (bound->option->letter == letter)
            return bound;
    tl_fail_usage(error,
                  "unknown option -%c; see --help (before a file name that starts with a "
                  "dash, put --)",
                  letter);
    return NULL;
}

static bool parse_size(tl_text text, int64_t *bytes) {
    static const char units[] = "kmg";
    const char *unit = text.size ? strchr(units, tl_lower(text.data[text.size - 1])) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    int64_t count;
    if (!tl_parse_integer(tl_text_first(text, text.size - (unit != NULL)), &count) || count < 0 ||
        count > INT64_MAX >> shift)
        return false;
    *bytes = count << shift;
    return true;
}

static bool parse_choice(tl_text text, const char *choices, int *place) {
    tl_text rest = tl_text_of(choices);
    tl_text choice;
    for (*place = 0; tl_text_split(&rest, '|', &choice); ++*place)
        if (tl_text_equal(choice, text))
            return true;
    return false;
}

static bool store_one(const binding *bound, const char *argument, tl_error *error) {
    const tl_option *option = bound->option;
    tl_text text = tl_text_of(argument);
    const char *wanted = NULL;
    switch (option->type) {
    case TL_OPTION_FLAG: *(bool *)bound->value = true; break;
    case TL_OPTION_STRING: *(const char **)bound->value = argument; break;
    case TL_OPTION_LIST: TL_PUSH(*(tl_words *)bound->value, argument); break;
    case TL_OPTION_COUNT:
        if (!tl_parse_integer(text, bound->value) || *(int64_t *)bound->value < 0)
            wanted = "a whole number, 0 or more";
        break;
    case TL_OPTION_NUMBER:
        if (!tl_parse_double(text, bound->value))
            wanted = "a number";
        break;
    case TL_OPTION_TIME:
        if (!tl_parse_time(text, bound->value))
            wanted = "a number of microseconds";
        break;
    case TL_OPTION_SIZE:
        if (!parse_size(text, bound->value))
            wanted = "a size such as 500K, 64M or 2G";
        break;
    case TL_OPTION_CHOICE:
        if (!parse_choice(text, option->argument, bound->value))
            wanted = option->argument;
        break;
    }
    return !wanted ||
           tl_fail_usage(error, "--%s takes %s, not '%s'", option->name, wanted, argument);
}

static bool store(const binding *bound, const char *argument, tl_error *error) {
    if (bound->given)
        TL_PUSH(*bound->given, (tl_given_option){bound->option->name, argument});
    for (; store_one(bound, argument, error); bound += bound->namesake)
        if (!bound->namesake)
            return true;
    return false;
}

/* Stores an option whose argument, if it takes one, is `attached` or else the next word. */
static bool apply(const binding *bound, const char *attached, char ***word, tl_error *error) {
    const tl_option *option = bound->option;
    if (option->type == TL_OPTION_FLAG)
        return attached ? tl_fail_usage(error, "--%s takes no value", option->name)
                        : store(bound, NULL, error);
    if (!attached && !(*word)[1])
        return tl_fail_usage(error, "--%s needs a value (%s)", option->name, option->argument);
    return store(bound, attached ? attached : *++*word, error);
}

static bool take_long(const bindings *all, char ***word, tl_error *error) {
    const char *name = **word + 2;
    const char *equals = strchrnul(name, '=');
    const binding *bound = find_long(all, tl_text_between(name, equals), error);
    return bound && apply(bound, *equals ? equals + 1 : NULL, word, error);
}

static bool take_short(const bindings *all, char ***word, tl_error *error) {
    for (const char *letter = **word + 1; *letter; letter++) {
        const binding *bound = find_short(all, *letter, error);
        if (!bound)
            return false;
        if (bound->option->type != TL_OPTION_FLAG)
            return apply(bound, letter[1] ? letter + 1 : NULL, word, error);
        store(bound, NULL, error);
    }
    return true;
}

static void print_option(const tl_option *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->argument)
        column += printf(" %s", option->argument);
    tl_text rest = tl_text_of(option->help);
    tl_text word;
    for (bool first = true; tl_text_split(&rest, ' ', &word); first = false) {
        if (first ? column >= HELP_COLUMN - 1 : column + (int)word.size >= HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", TL_MAX(HELP_COLUMN - column, 1), "", TL_SPELL(word));
    }
    putchar('\n');
}

static void print_help(const tl_command *command, const bindings *all) {
    printf("Usage: %s %s\n%s\n", program_invocation_short_name, command->usage, command->summary);
    TL_EACH(bound, *all) {
        if (bound->title || bound == all->items)
            printf("\n%s:\n", bound->title ? bound->title : "Options");
        if (bound->option->help)
            print_option(bound->option);
    }
    printf("\nExamples:\n%s\n", command->examples);
}

static void print_list(const bindings *all) {
    TL_EACH(bound, *all) {
        const tl_option *option = bound->option;
        if (option->help)
            printf("%s\t%c\t%s\t%s\n", option->name, option->letter ? option->letter : '-',
                   option->argument ? option->argument : "-", option->help);
    }
}

/* NULL unless the option takes a file or a folder, and has one. */
static const char *path_of(const binding *bound) {
    const tl_option *option = bound->option;
    bool takes_path =
        option->type == TL_OPTION_STRING &&
        tl_fits_any(tl_text_of(option->argument), TL_LIST("FILE", "DIR"), tl_text_has);
    return takes_path ? *(const char **)bound->value : NULL;
}

static bool guard_output(const tl_command *command, const char *path,
                         const tl_guarded_inputs *inputs, tl_error *error) {
    if (!path || strcmp(path, "-") == 0)
        return tl_guard_file("/dev/stdout", inputs, error);
    return tl_guard_file(path, inputs, error) &&
           (tl_is_descriptor_name(path) || tl_guard_trace(path, error)) &&
           tl_check_suffix(path, command->writes ? command->writes : TL_FILE_STREAM, error);
}

static bindings bind_groups(const tl_option_group *groups) {
    bindings all = {0};
    for (const tl_option_group *group = groups; group->options; group++)
        bind_group(&all, group);
    return all;
}

bool tl_options_guard(const tl_command *command, const tl_option_group *groups, tl_words operands,
                      bool into_folder, tl_error *error) {
    bindings all = bind_groups(groups);
    const char *output = NULL;
    const char *folder = NULL;
    tl_guarded_inputs inputs = {0};
    TL_PUSH(inputs, (tl_guarded_input){"/dev/stdin"});
    TL_EACH(operand, operands)
        TL_PUSH(inputs, (tl_guarded_input){*operand, true});
    TL_EACH(bound, all) {
        tl_text name = tl_text_of(bound->option->name);
        const char *path = path_of(bound);
        if (tl_text_is(name, "output"))
            output = path;
        else if (tl_text_is(name, "dir") || tl_text_is(name, "svg"))
            folder = path;
        else if (path)
            TL_PUSH(inputs, (tl_guarded_input){path, true});
    }
    folder = into_folder ? output : folder;
    bool ok = guard_output(command, output, &inputs, error) &&
              (!folder || tl_guard_folder(folder, command->folder_kind, &inputs, error));
    TL_RELEASE(inputs);
    TL_RELEASE(all);
    return ok;
}

bool tl_options_parse(const tl_command *command, const tl_option_group *groups, char **argv,
                      tl_words *operands, tl_error *error) {
    requests asked = {0};
    bindings all = bind_groups(groups);
    bind_group(&all, &(tl_option_group){NULL, request_options, &asked});

    bool ok = true;
    bool only_operands = false;
    for (char **word = argv + 1; ok && *word; word++) {
        if (only_operands || (*word)[0] != '-' || !(*word)[1])
            TL_PUSH(*operands, *word);
        else if (strcmp(*word, "--") == 0)
            only_operands = true;
        else
            ok = (*word)[1] == '-' ? take_long(&all, &word, error) : take_short(&all, &word, error);
    }
    if (ok && (asked.help || asked.version || asked.list)) {
        if (asked.help)
            print_help(command, &all);
        else if (asked.version)
            printf("%s %s\n", program_invocation_short_name, TL_VERSION);
        else
            print_list(&all);
        ok = fflush(stdout) ? tl_fail(error, "standard output: %s", strerror(errno))
                            : tl_stop(error, TL_EXIT_SUCCESS);
    }
    ok = ok && tl_options_guard(command, groups, *operands, false, error);
    TL_RELEASE(all);
    return ok;
}

void tl_options_release(const tl_option_group *groups, tl_words *operands) {
    for (const tl_option_group *group = groups; group->options; group++)
        for (const tl_option *option = group->options; option->name; option++)
            if (option->type == TL_OPTION_LIST)
                TL_RELEASE(*(tl_words *)value_of(group, option));
    TL_RELEASE(*operands);
}
