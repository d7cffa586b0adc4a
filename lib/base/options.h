/* Command lines. An option is one row, which gives its parsing, its help and its completion.
 *
 * Long options may be shortened while they stay unambiguous, and _ may stand for -. Options and
 * operands mix freely; -- ends the options. Every program gets -h, --help, --version, and
 * --list-options, which prints the rows for the scripts that make shell completions.
 *
 * Parsing also applies base/guard.h. The results are what --output, --dir and --svg name. The
 * inputs are the operands, standard input, and every other option that takes a FILE or a DIR. */
#ifndef TL_BASE_OPTIONS_H
#define TL_BASE_OPTIONS_H

#include "base/manifest.h"
#include "base/suffix.h"

#define TL_VERSION "0.1.0"

/* Words of the command line; the strings are those of argv. */
typedef TL_VECTOR(const char *) tl_words;

typedef enum {
    TL_OPTION_FLAG,   /* bool */
    TL_OPTION_COUNT,  /* int64_t, 0 or more */
    TL_OPTION_NUMBER, /* double */
    TL_OPTION_TIME,   /* int64_t nanoseconds, given in microseconds */
    TL_OPTION_SIZE,   /* int64_t bytes, given with an optional K, M or G */
    TL_OPTION_CHOICE, /* int: the place of the word in `argument`, which is "one|two|three" */
    TL_OPTION_STRING, /* const char * */
    TL_OPTION_LIST,   /* tl_words, one for each use */
} tl_option_type;

/* A table of options ends with a row of zeros. */
typedef struct {
    const char *name;
    char letter; /* 0 for none */
    tl_option_type type;
    size_t offset;        /* of the value within the group's settings */
    const char *argument; /* its name in the help; FILE and DIR also select a completion */
    const char *help;
} tl_option;

/* The row of -o, which every program has. */
#define TL_OUTPUT_OPTION(offset)                                                                   \
    {                                                                                              \
        "output", 'o', TL_OPTION_STRING, offset, "FILE",                                           \
            "write to FILE, replacing it only on success"                                          \
    }

/* The options of a command line by their full names, in order. A flag's value is NULL. */
typedef struct {
    const char *name, *value;
} tl_given_option;

typedef TL_VECTOR(tl_given_option) tl_given_options;

/* A table, and the structure that it fills. Options of one name in several groups are all set, so
 * they must all take a value, or none. */
typedef struct {
    const char *title; /* a heading in the help; NULL continues the group before */
    const tl_option *options;
    void *settings;
    tl_given_options *given; /* where to note those that are given; may be NULL */
} tl_option_group;

typedef struct {
    const char *usage;          /* what follows the program's name; a DIR is searched for traces */
    const char *summary;        /* a sentence or two, with newlines */
    const char *examples;       /* lines, each indented by two blanks */
    unsigned writes;            /* the types of file that --output may name; 0 for a stream */
    tl_folder_kind folder_kind; /* of the results in a folder */
} tl_command;

/* `groups` ends with a row of zeros. False means "exit now", also after --help, with the status in
 * `error`. Either way, follow it with tl_options_release(). */
bool tl_options_parse(const tl_command *command, const tl_option_group *groups, char **argv,
                      tl_words *operands, tl_error *error);

/* The guards of outputs (base/guard.h), which parsing applies, for a program that then fills in
 * defaults. With `into_folder`, --output names a folder of results. */
bool tl_options_guard(const tl_command *command, const tl_option_group *groups, tl_words operands,
                      bool into_folder, tl_error *error);

/* Releases the operands and the value of every list. */
void tl_options_release(const tl_option_group *groups, tl_words *operands);

#endif
