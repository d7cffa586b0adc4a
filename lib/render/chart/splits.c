/* Stacked bars of the GPU's time: of the whole trace, and of each step. */
#include "render/chart/chart.h"
#include "render/overview.h"
#include "render/spell.h"

enum { MOST_BARS = 64, MOST_STEP_BARS = 10, MOST_STEPS = 800, MOST_GPUS = 16 };

/* Where parts overlap, they add up to more than the total. */
static double length_of(const tl_time_split *split) {
    double sum = 0;
    for (size_t part = 0; part < TL_PART_COUNT; part++)
        sum += fmax(split->time_us[part], 0);
    return fmax(sum, split->total_us);
}

static double longest_of(const tl_time_split *splits, size_t count) {
    double longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = fmax(longest, length_of(&splits[i]));
    return longest;
}

static void put_part(tl_buffer *text, const tl_time_split *split, size_t part) {
    tl_put_format(text, "%s ", tl_time_part_names[part]);
    tl_put_time_and_share(text, split->time_us[part], split->total_us);
}

/* A lone bar has its figures in the legend. */
static void add_legend(tl_plot *plot, const tl_time_split *splits, size_t count) {
    for (size_t part = 0; part < TL_PART_COUNT; part++) {
        if (isnan(splits[0].time_us[part]))
            continue;
        if (count == 1)
            put_part(&plot->text, &splits[0], part);
        else
            tl_put_string(&plot->text, tl_time_part_names[part]);
        tl_plot_legend(plot, tl_part_styles[part], tl_buffer_text(&plot->text));
        plot->text.size = 0;
    }
}

/* Fills `box` from the left, or else from the bottom. */
static void draw_stack(tl_plot *plot, const tl_time_split *split, tl_box box, bool upright) {
    double before = 0;
    tl_plot_box(plot, box, "track");
    for (size_t part = 0; part < TL_PART_COUNT; part++) {
        double share = split->time_us[part] / length_of(split);
        if (!(share > 0))
            continue;
        tl_put(&plot->text, split->label);
        tl_put_string(&plot->text, split->label.size ? ": " : "");
        put_part(&plot->text, split, part);
        tl_box horizontal = {box.x + before * box.width, box.y, share * box.width, box.height};
        tl_box vertical = {box.x, box.y + (1 - before - share) * box.height, box.width,
                           share * box.height};
        tl_plot_box(plot, upright ? vertical : horizontal, tl_part_styles[part]);
        before += share;
    }
}

static void draw_bars(tl_plot *plot, const tl_time_split *splits, size_t count) {
    double longest = longest_of(splits, count);
    double thickness = count == 1 ? 34 : 16;
    plot->right_margin = 64;
    for (const tl_time_split *split = splits; split < splits + count; split++) {
        if (split->label.size) {
            tl_put(&plot->text, split->label);
            tl_plot_heading(plot, plot->height + 13);
            plot->height += 18;
        }
        double width = 100 * length_of(split) / longest;
        draw_stack(plot, split, (tl_box){0, plot->height, width, thickness}, false);
        tl_put_duration(&plot->text, split->total_us);
        tl_plot_label(plot, width, plot->height + thickness / 2 + 4, TL_ANCHOR_AFTER, "value");
        plot->height += thickness + 6;
    }
}

bool tl_draw_breakdown(const tl_book *book, tl_plot *plot) {
    tl_breakdown breakdown = tl_breakdown_of(book);
    size_t count = TL_MIN(breakdown.blocks.count, MOST_BARS);
    bool drawn = longest_of(breakdown.blocks.items, count) > 0;
    if (drawn) {
        tl_put_string(&plot->note, "From the first GPU event to the last. Communication and copies "
                                   "are exposed where no computation hides them.");
        tl_plot_note_cut(plot, "first", count, breakdown.blocks.count, "");
        add_legend(plot, breakdown.blocks.items, count);
        draw_bars(plot, breakdown.blocks.items, count);
    }
    tl_breakdown_free(&breakdown);
    return drawn;
}

static bool is_slow(const tl_sheet *steps, size_t row) {
    tl_cell slow = tl_cell_of(steps, row, TL_IS_SLOW);
    return slow.kind == TL_CELL_FLAG && slow.integer;
}

/* The steps of one GPU. */
typedef struct {
    tl_text label; /* empty if it is the only one */
    tl_indices rows;
    tl_time_split *splits;
} gpu_steps;

static tl_time_split split_of_step(tl_plot *plot, const tl_sheet *steps, size_t row, tl_text gpu) {
    tl_put(&plot->text, gpu);
    tl_put_string(&plot->text, gpu.size ? ", " : "");
    tl_cell step = tl_cell_of(steps, row, TL_IS_STEP);
    tl_put_string(&plot->text, tl_cell_is_number(step) ? "step " : "");
    tl_put_cell(&plot->text, step);
    tl_put_string(&plot->text, is_slow(steps, row) ? " (slow)" : "");
    tl_time_split split = {tl_arena_copy(&plot->arena, tl_buffer_text(&plot->text)),
                           .total_us = fmax(tl_number_of(steps, row, TL_IS_TIME, TL_US), 0)};
    plot->text.size = 0;
    for (size_t part = 0; part < TL_PART_COUNT; part++)
        split.time_us[part] = fmax(tl_number_of(steps, row, tl_time_part_roles[part], TL_US), 0);
    return split;
}

/* All GPUs have one scale, and `slots` columns. */
static void draw_columns(tl_plot *plot, const tl_sheet *steps, const gpu_steps *gpu, size_t slots,
                         double longest) {
    enum { LABELS = 8 };
    double room = gpu->label.size ? 40 : 220;
    double bottom = plot->height + room + (gpu->label.size ? 30 : 16);
    double step_us = tl_tick_step(gpu->label.size ? 2 * longest : longest);
    double width = 100 / (double)slots;
    if (gpu->label.size) {
        tl_put(&plot->text, gpu->label);
        tl_plot_heading(plot, plot->height + 14);
    }
    plot->left_margin = 56;
    plot->height = bottom + 22;
    for (int tick = 0; tick * step_us <= longest; tick++) {
        double y = bottom - room * tick * step_us / longest;
        tl_plot_line(plot, (tl_box){0, y, 100, 0}, "grid");
        tl_put_duration(&plot->text, tick * step_us);
        tl_plot_label(plot, 0, y + 4, TL_ANCHOR_BEFORE, "faint");
    }
    for (size_t i = 0; i < gpu->rows.count; i++) {
        double x = width * (double)i;
        double height = room * length_of(&gpu->splits[i]) / longest;
        draw_stack(plot, &gpu->splits[i],
                   (tl_box){x + 0.08 * width, bottom - height, 0.84 * width, height}, true);
        if (is_slow(steps, gpu->rows.items[i]))
            tl_plot_dot(plot, x + width / 2, bottom - height - 8, 4, "red");
        if (i % (slots / LABELS + 1))
            continue;
        tl_put_cell(&plot->text, tl_cell_of(steps, gpu->rows.items[i], TL_IS_STEP));
        tl_plot_label(plot, x + width / 2, bottom + 17, TL_ANCHOR_MIDDLE, "faint");
    }
}

/* Returns how many GPUs there are, of which the first MOST_GPUS are kept. */
static size_t group_steps(tl_plot *plot, const tl_sheet *steps, gpu_steps *gpus) {
    tl_strings labels = {0};
    for (uint32_t row = 0; row < steps->row_count; row++) {
        tl_put_row_origin(&plot->text, steps, row);
        tl_id gpu = tl_intern(&labels, tl_text_of(tl_buffer_string(&plot->text)));
        plot->text.size = 0;
        if (gpu < MOST_GPUS)
            TL_PUSH(gpus[gpu].rows, row);
    }
    size_t count = tl_strings_count(&labels);
    for (tl_id gpu = 0; count > 1 && gpu < TL_MIN(count, MOST_GPUS); gpu++)
        gpus[gpu].label = tl_arena_copy(&plot->arena, tl_string(&labels, gpu));
    tl_strings_free(&labels);
    return count;
}

bool tl_draw_steps(const tl_book *book, tl_plot *plot) {
    const tl_sheet *steps = tl_sheet_with(book, "steps", TL_IS_COMPUTE);
    gpu_steps gpus[MOST_GPUS] = {0};
    size_t gpu_count = steps ? group_steps(plot, steps, gpus) : 0;
    size_t shown = TL_MIN(gpu_count, MOST_GPUS);
    size_t most_steps = 0;
    double longest = 0;
    for (gpu_steps *gpu = gpus; gpu < gpus + shown; gpu++) {
        most_steps = TL_MAX(most_steps, gpu->rows.count);
        gpu->rows.count = TL_MIN(gpu->rows.count, MOST_STEPS / shown);
        gpu->splits = TL_ARENA_NEW(&plot->arena, tl_time_split, gpu->rows.count);
        for (size_t i = 0; i < gpu->rows.count; i++)
            gpu->splits[i] = split_of_step(plot, steps, gpu->rows.items[i], gpu->label);
        longest = fmax(longest, longest_of(gpu->splits, gpu->rows.count));
    }
    if (longest > 0) {
        bool lies_flat = shown == 1 && most_steps <= MOST_STEP_BARS;
        tl_put_format(&plot->note, "The GPU's time in each step.%s",
                      lies_flat ? "" : " A red dot marks a slow step.");
        tl_plot_note_cut(plot, "first", shown, gpu_count, " GPUs");
        tl_plot_note_cut(plot, "first", MOST_STEPS / shown, most_steps, " steps");
        add_legend(plot, gpus->splits, lies_flat ? most_steps : SIZE_MAX);
        if (lies_flat)
            draw_bars(plot, gpus->splits, most_steps);
        for (size_t i = 0; i < shown && !lies_flat; i++)
            draw_columns(plot, steps, &gpus[i], TL_MIN(most_steps, MOST_STEPS / shown), longest);
    }
    for (size_t i = 0; i < shown; i++)
        TL_RELEASE(gpus[i].rows);
    return longest > 0;
}
