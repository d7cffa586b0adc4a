#include "comm/load.h"

#include "tree/names.h"

/* The index of a rank of the current source; TL_NONE if an earlier source had that rank. */
static uint32_t claim_rank(tl_job_loader *loader, uint32_t number, tl_error *error) {
    tl_job *job = loader->job;
    uint32_t rank = tl_map_get(&loader->rank_of_number, number);
    if (rank == TL_NONE) {
        rank = (uint32_t)job->ranks.count;
        tl_map_set(&loader->rank_of_number, number, rank);
        TL_PUSH(job->ranks, (tl_comm_rank){.number = number});
    }
    if (rank >= loader->source.first_rank)
        return rank;
    tl_fail(error,
            "%s: this is rank %u, and so is %s; give one trace for each rank, or number the traces "
            "in the order given with --by-place",
            loader->source.file.data, number, job->ranks.items[rank].file.data);
    return TL_NONE;
}

static void begin_source(tl_job_loader *loader, const tl_line *line) {
    tl_job *job = loader->job;
    tl_text file = tl_arena_copy(&job->arena, tl_text_of(line->file));
    loader->source_count++;
    loader->source =
        (tl_loaded_source){tl_loader_rank(loader, line), (uint32_t)job->ranks.count, file};
}

static void end_source(tl_job_loader *loader, tl_error *error) {
    tl_job *job = loader->job;
    if (job->ranks.count == loader->source.first_rank ||
        (loader->source.has_stated_rank && !loader->source.has_gpu_ranks))
        claim_rank(loader, loader->source.stated_rank, error);
    tl_text devices = tl_arena_copy(&job->arena, tl_buffer_text(&loader->devices));
    loader->devices.size = 0;
    for (size_t rank = loader->source.first_rank; rank < job->ranks.count; rank++) {
        job->ranks.items[rank].file = loader->source.file;
        job->ranks.items[rank].device_count = loader->source.device_count;
        job->ranks.items[rank].devices = devices;
    }
}

static void take_fact(tl_job_loader *loader, const tl_fact *fact) {
    tl_job *job = loader->job;
    if (fact->kind == TL_FACT_META) {
        tl_text file = tl_tag_text(fact->tags, "file", &job->arena);
        if (file.data)
            loader->source.file = tl_arena_copy(&job->arena, file);
        job->world_size = TL_MAX(job->world_size, tl_tag_integer(fact->tags, "world_size", 0));
    } else if (fact->kind == TL_FACT_DEVICE) {
        loader->source.device_count++;
        tl_put_fact(&loader->devices, TL_FACT_DEVICE, 0);
        tl_put_format(&loader->devices, "\t%.*s\n", TL_SPELL(fact->tags));
    } else if (fact->kind == TL_FACT_PROCESS) {
        tl_hlo_add_process(&job->hlo, loader->source.stated_rank, fact);
    } else if (fact->kind == TL_FACT_WARNING) {
        tl_put(&job->warnings, fact->line);
        tl_put_char(&job->warnings, '\n');
    }
}

static void take_event(tl_job_loader *loader, const tl_line *line, tl_error *error) {
    tl_job *job = loader->job;
    const tl_event *event = &line->event;
    tl_comm_kernel kernel = {event->start_ns, event->dur_ns, TL_MISSING, .uid = event->uid};
    bool counts = false;
    int64_t number = TL_MISSING;
    if (event->kind == TL_KIND_KERNEL &&
        tl_known_work(&loader->kernels, event->name) == TL_WORK_COMMUNICATION) {
        tl_text rest = event->tags;
        for (tl_tag tag; tl_tags_next(&rest, &tag);) {
            counts |= tl_text_is(tag.key, "corr") || tl_text_is(tag.key, "ext");
            if (tl_text_is(tag.key, "Seq"))
                kernel.sequence = tl_value_integer(tag.value, TL_MISSING);
            else if (tl_text_is(tag.key, "gpu_rank"))
                number = tl_value_integer(tag.value, TL_MISSING);
        }
    }
    if (!counts) {
        uint32_t rank = tl_loader_rank(loader, line);
        if (rank == loader->source.stated_rank)
            loader->source.has_stated_rank = true;
        else
            claim_rank(loader, rank, error);
        return;
    }
    /* A JAX profile holds all the GPUs of a host, so its kernels name their own rank. */
    bool has_own = number >= 0 && number < TL_ROOT;
    loader->source.has_gpu_ranks |= has_own;
    if (has_own)
        tl_hlo_add_kernel(&job->hlo, tl_loader_rank(loader, line), (uint32_t)number, event);
    loader->kernel_rank = has_own ? (uint32_t)number : tl_loader_rank(loader, line);
    kernel.rank = claim_rank(loader, loader->kernel_rank, error);
    kernel.call = tl_calls_add(&job->calls, event->name, event->tags);
    if (kernel.rank != TL_NONE)
        TL_PUSH(job->kernels, kernel);
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    tl_job_loader *loader = context;
    loader->kernel_rank = TL_NONE;
    switch (line->kind) {
    case TL_LINE_BEGIN: begin_source(loader, line); break;
    case TL_LINE_FACT: take_fact(loader, &line->fact); break;
    case TL_LINE_EVENT: take_event(loader, line, error); break;
    case TL_LINE_END: end_source(loader, error); break;
    case TL_LINE_SHEET: break;
    }
    return !error->failed && (!loader->take || loader->take(loader->context, loader, line, error));
}

bool tl_load_job(tl_job_loader *loader, tl_words operands, const tl_load_settings *settings,
                 tl_error *error) {
    tl_load_events(operands, settings, (tl_sink){take_line, loader}, error);
    tl_map_free(&loader->rank_of_number);
    tl_buffer_free(&loader->devices);
    tl_known_kernels_free(&loader->kernels);
    return !error->failed;
}
