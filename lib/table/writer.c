#include "table/writer.h"

#include "base/sort.h"
#include "table/choice.h"

enum { CELLS_IN_A_BATCH = 1 << 18 };

struct tl_offer {
    const char *hint, *layout;
    bool written;
};

static bool choose(tl_words patterns, const tl_sheet_def *const *defs, tl_indices *chosen,
                   tl_error *error) {
    tl_words names = {0};
    for (; *defs; defs++)
        TL_PUSH(names, (*defs)->name);
    tl_choose_sheets(patterns, names, chosen, error);
    TL_RELEASE(names);
    return !error->failed;
}

bool tl_check_sheet_names(tl_words patterns, const tl_sheet_def *const *defs, tl_error *error) {
    tl_indices chosen = {0};
    choose(patterns, defs, &chosen, error);
    TL_RELEASE(chosen);
    return !error->failed;
}

void tl_writer_begin(tl_writer *writer, uint32_t rank, const tl_facts *facts) {
    if (!writer->book)
        tl_put_begin(&writer->output->buffer, rank);
    if (facts && !writer->book)
        tl_put_facts(&writer->output->buffer, facts);
    else if (facts)
        TL_EACH(fact, *facts)
            tl_facts_add(&writer->book->facts, fact->line);
}

static struct tl_offer *offer_of(tl_writer *writer, tl_text name) {
    tl_id id = tl_intern(&writer->names, name);
    if (id == writer->offers.count)
        TL_PUSH(writer->offers, (struct tl_offer){0});
    return &writer->offers.items[id];
}

bool tl_writer_wants(const tl_writer *writer, const tl_sheet_def *def) {
    return !writer->error->failed &&
           (writer->patterns.count ? tl_sheet_is_chosen(writer->patterns, def->name)
                                   : !(def->needs & ~writer->features));
}

bool tl_writer_offer(tl_writer *writer, const tl_sheet_def *def) {
    offer_of(writer, tl_text_of(def->name))->hint = def->hint;
    return tl_writer_wants(writer, def);
}

bool tl_writer_is_complete(const tl_writer *writer) {
    TL_EACH(name, writer->patterns)
        if (tl_strings_find(&writer->names, tl_text_of(*name)) == TL_NONE)
            return false;
    return writer->patterns.count > 0;
}

/* Readers join sheets of one name, so a second one would double the rows of the first. */
static bool claim(tl_writer *writer, tl_text name) {
    struct tl_offer *offer = offer_of(writer, name);
    if (offer->written && offer->layout != writer->layout)
        tl_fail_usage(writer->error,
                      "the layouts %s and %s both make the sheet %.*s; give one of them at a time",
                      offer->layout, writer->layout, TL_BRIEF(name));
    else if (offer->written)
        tl_fail_usage(writer->error, "two sheets are named %.*s; choose the others with --sheet",
                      TL_BRIEF(name));
    *offer = (struct tl_offer){.layout = writer->layout, .written = true};
    return !writer->error->failed;
}

void tl_writer_add(tl_writer *writer, const tl_sheet_def *def, tl_sheet *sheet) {
    if (sheet && (sheet->row_count || def->even_if_empty) && claim(writer, sheet->name)) {
        tl_sheet_keep_first(sheet, def->ranked ? writer->top : -1);
        if (writer->book) {
            tl_book_add(writer->book, sheet);
            return;
        }
        tl_sheet_write(sheet, writer->output, writer->error);
    }
    tl_sheet_free(sheet);
}

void tl_writer_stream(tl_writer *writer, const tl_sheet_def *def, const tl_items *items,
                      const tl_groups *groups) {
    size_t count = groups ? groups->count : items->count;
    if ((!count && !def->even_if_empty) || !claim(writer, tl_text_of(def->name)))
        return;
    if (def->ranked && writer->top >= 0)
        count = TL_MIN(count, (size_t)writer->top);
    uint32_t *identity = groups || items->indices ? NULL : tl_identity(count);
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_items batch = *items;
    batch.count = 0;
    tl_add_item_rows(sheet, def->fields, &batch);
    size_t batch_size = CELLS_IN_A_BATCH / (sheet->columns.count + 1) + 1;
    for (size_t done = 0; (!done || done < count) && !writer->error->failed; done += batch_size) {
        batch.count = TL_MIN(count - done, batch_size);
        if (!groups)
            batch.indices = (identity ? identity : items->indices) + done;
        tl_add_group_rows(sheet, def->fields, &batch,
                          groups ? &(tl_groups){groups->items, groups->starts + done, batch.count}
                                 : NULL);
        (done ? tl_sheet_write_rows : tl_sheet_write)(sheet, writer->output, writer->error);
        tl_sheet_keep_first(sheet, 0);
        tl_arena_free(&sheet->arena);
    }
    tl_sheet_free(sheet);
    tl_free(identity);
}

void tl_writer_run(tl_writer *writer, const tl_sheet_def *const *defs, void *context) {
    tl_indices order = {0};
    if (writer->patterns_give_order && writer->patterns.count)
        choose(writer->patterns, defs, &order, writer->error);
    else
        for (uint32_t i = 0; defs[i]; i++)
            TL_PUSH(order, i);
    TL_EACH(i, order)
        if (tl_writer_offer(writer, defs[*i]))
            tl_writer_add(writer, defs[*i], defs[*i]->make(defs[*i], context));
    TL_RELEASE(order);
}

static void check_pattern(tl_writer *writer, const char *pattern) {
    const struct tl_offer *found = NULL;
    tl_words names = {0};
    for (tl_id id = 0; id < writer->offers.count; id++) {
        TL_PUSH(names, tl_string(&writer->names, id).data);
        if (tl_text_matches(tl_string(&writer->names, id), pattern) && !(found && found->written))
            found = &writer->offers.items[id];
    }
    if (!found)
        tl_fail_no_sheet(pattern, names, writer->error);
    else if (!found->written)
        tl_message("the sheet %s has no rows for this trace%s%s", pattern, found->hint ? "; " : "",
                   found->hint ? found->hint : "");
    TL_RELEASE(names);
}

bool tl_writer_end(tl_writer *writer) {
    TL_EACH(pattern, writer->patterns)
        if (!writer->error->failed)
            check_pattern(writer, *pattern);
    bool has_sheets = false;
    TL_EACH(offer, writer->offers)
        has_sheets |= offer->written;
    if (!writer->book) {
        tl_put_string(&writer->output->buffer, has_sheets ? "" : TL_NO_SHEET_LINE);
        tl_put_end(&writer->output->buffer);
    }
    tl_strings_free(&writer->names);
    writer->names = (tl_strings){0};
    TL_RELEASE(writer->offers);
    return !writer->error->failed;
}
