#include "stream/upstream.h"

#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"

enum { MOST_STAGES = TL_STAGE_SHEETS };

/* A thread that copies input we have already begun to read to the stage that must see it. */
typedef struct {
    tl_input input;
    int pipe;
    pthread_t thread;
    bool running;
} feeder;

struct tl_upstream {
    tl_input input;
    struct {
        const char *name;
        pid_t id;
        feeder feed;
    } stages[MOST_STAGES];
    size_t stage_count;
    tl_arena arguments;
};

static void *feed(void *argument) {
    feeder *source = argument;
    tl_input *input = &source->input;
    while (tl_write_all(source->pipe, tl_input_window(input))) {
        input->at = input->end;
        if (!tl_input_more(input))
            break;
    }
    close(source->pipe);
    return NULL;
}

/* Hands the current input to a thread, and returns the descriptor that it writes to; or -1. */
static int start_feeder(tl_upstream *upstream, tl_error *error) {
    feeder *source = &upstream->stages[upstream->stage_count].feed;
    int ends[2];
    if (!tl_open_pipe(ends, error))
        return -1;
    *source = (feeder){.input = upstream->input, .pipe = ends[1]};
    upstream->input = (tl_input){0};
    source->running = tl_start_thread(&source->thread, feed, source);
    if (source->running)
        return ends[0];
    tl_fail(error, "cannot start a thread; raise the limit on processes (ulimit -u)");
    close(ends[0]);
    close(ends[1]);
    return -1;
}

/* Starts a program that takes over `from`. Returns the descriptor of its output; or -1. */
static int start_stage(tl_upstream *upstream, tl_words *argv, int from, tl_error *error) {
    int ends[2] = {-1, -1};
    pid_t id = 0;
    TL_PUSH(*argv, NULL);
    /* If the stage before fails it says why, and this one need not add that nothing came. */
    if (upstream->stage_count)
        setenv("TL_QUIET_EMPTY", "1", 0);
    if (from >= 0 && tl_open_pipe(ends, error)) {
        id = tl_start_program(argv->items, from, ends[1], error);
        close(ends[1]);
        if (!id)
            close(ends[0]);
    }
    if (from > STDIN_FILENO)
        close(from);
    upstream->stages[upstream->stage_count].name = argv->items[0];
    upstream->stages[upstream->stage_count++].id = id;
    TL_RELEASE(*argv);
    return id ? ends[0] : -1;
}

static void add_if(tl_words *argv, bool wanted, const char *word) {
    if (wanted)
        TL_PUSH(*argv, word);
}

static tl_words parse_command(const tl_needs *needs, size_t place, tl_arena *arena) {
    tl_words argv = {0};
    TL_PUSH(argv, "tl-parse");
    add_if(&argv, needs->frames, "--frames");
    add_if(&argv, needs->memory, "--memory");
    add_if(&argv, needs->raw, "--raw");
    add_if(&argv, needs->only_kernels, "--only=kernel");
    add_if(&argv, needs->rank_zero, "--rank=0");
    TL_PUSH(argv, tl_arena_format(arena, "--default-rank=%zu", place).data);
    return argv;
}

static tl_words tree_command(const tl_needs *needs, tl_arena *arena) {
    tl_words argv = {0};
    TL_PUSH(argv, "tl-tree");
    add_if(&argv, needs->pseudo_ops, "--pseudo-ops");
    add_if(&argv, needs->serving, "--serving");
    add_if(&argv, needs->partial, "--partial");
    if (needs->capture)
        TL_PUSH(argv, tl_arena_format(arena, "--capture=%s", needs->capture).data);
    if (needs->memory_limit)
        TL_PUSH(
            argv,
            tl_arena_format(arena, "--memory-limit=%lld", (long long)*needs->memory_limit).data);
    return argv;
}

static tl_words perf_command(const tl_needs *needs) {
    tl_words argv = {0};
    TL_PUSH(argv, "tl-perf");
    TL_EACH(option, needs->perf_options)
        TL_PUSH(argv, *option);
    add_if(&argv, needs->partial, "--partial");
    return argv;
}

static int start_parse(tl_upstream *upstream, const char *path, size_t place, const tl_needs *needs,
                       tl_error *error) {
    tl_words argv = parse_command(needs, place, &upstream->arguments);
    bool by_name = path && strcmp(path, "-") != 0 &&
                   !tl_text_starts(tl_text_of(path), "/dev/fd/") &&
                   (!upstream->input.state || tl_input_is_file(&upstream->input));
    if (!by_name)
        return start_stage(upstream, &argv, start_feeder(upstream, error), error);
    tl_input_close(&upstream->input);
    TL_PUSH(argv, "--");
    TL_PUSH(argv, path);
    return start_stage(upstream, &argv, STDIN_FILENO, error);
}

static bool start_missing_stages(tl_upstream *upstream, const char *path, size_t place,
                                 const tl_needs *needs, tl_error *error) {
    const char *name = upstream->input.state ? upstream->input.name : path;
    tl_stage stage = upstream->input.state ? tl_stage_of(&upstream->input) : TL_STAGE_RAW;
    int from = -1;
    if (stage == TL_STAGE_RAW) {
        from = start_parse(upstream, path, place, needs, error);
        stage = TL_STAGE_EVENTS;
        /* A saved report parses to sheets, so only a look tells whether tl-perf is needed. */
        if (from >= 0 && (needs->stage == TL_STAGE_SHEETS || needs->or_sheets)) {
            tl_input_adopt(&upstream->input, from, name);
            from = -1;
            stage = tl_stage_of(&upstream->input);
        }
    }
    for (stage++; stage <= needs->stage && !error->failed; stage++) {
        if (from < 0 && !tl_input_peek(&upstream->input, 1).size)
            break;
        tl_words argv = stage == TL_STAGE_TREE ? tree_command(needs, &upstream->arguments)
                                               : perf_command(needs);
        from = start_stage(upstream, &argv, from < 0 ? start_feeder(upstream, error) : from, error);
    }
    if (from >= 0)
        tl_input_adopt(&upstream->input, from, name);
    return !error->failed;
}

tl_upstream *tl_upstream_open(const char *path, size_t place, const tl_needs *needs,
                              tl_error *error) {
    tl_upstream *upstream = TL_NEW(tl_upstream, 1);
    if (((path && tl_is_folder(path)) || tl_input_open(&upstream->input, path, error)) &&
        start_missing_stages(upstream, path, place, needs, error))
        return upstream;
    tl_upstream_close(upstream, false, error);
    return NULL;
}

tl_input *tl_upstream_input(tl_upstream *upstream) {
    return &upstream->input;
}

/* Whether a feeder's input was whole; the stage it fed cannot know. */
static bool check_feeder(feeder *source, tl_error *error) {
    const char *damage = tl_input_damage(&source->input);
    if (damage)
        tl_message("%s: warning: the input is truncated: %s", source->input.name, damage);
    return tl_input_check(&source->input, error);
}

bool tl_upstream_close(tl_upstream *upstream, bool at_end, tl_error *error) {
    tl_error ignored = {0};
    tl_error *outcome = at_end ? error : &ignored;
    for (size_t i = 0; i < upstream->stage_count && !at_end; i++)
        if (upstream->stages[i].id)
            tl_end_program(upstream->stages[i].id);
    tl_input_close(&upstream->input);
    /* The last stage goes first: its failure is the cause of the closed pipes before it. */
    for (size_t i = upstream->stage_count; i-- > 0;) {
        feeder *source = &upstream->stages[i].feed;
        if (upstream->stages[i].id)
            tl_await_program(upstream->stages[i].id, upstream->stages[i].name, outcome);
        if (source->running) {
            pthread_join(source->thread, NULL);
            check_feeder(source, outcome);
        }
        tl_input_close(&source->input);
    }
    tl_arena_free(&upstream->arguments);
    free(upstream);
    return !error->failed;
}
