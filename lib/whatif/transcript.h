/* The lines of a job, which wait in a spool until every rank has been re-timed. */
#ifndef TL_WHATIF_TRANSCRIPT_H
#define TL_WHATIF_TRANSCRIPT_H

#include "causes/causes.h"
#include "stream/sink.h"
#include "tree/store.h"
#include "tree/threads.h"

/* An event line that has no node. */
typedef struct {
    uint64_t nodes_before;
    tl_interval time;
} tl_loose_line;

/* Where a step begins on the GPU of a pid, in a source that has several. */
typedef struct {
    tl_id pid;
    uint32_t point;
    int64_t recorded_ns;
} tl_named_begin;

/* It must not move once it is open. The holder frees it, and may do so while it is all zeros. */
typedef struct {
    tl_spool lines;
    tl_spool places; /* for each source, the points of its steps and then of its events */
    tl_store tags;   /* this and the next two hold the texts of events */
    tl_strings names;
    tl_threads threads;
    tl_buffer scratch;
    TL_VECTOR(tl_named_begin) begins;
    tl_strings pids;
    uint64_t node_count; /* these two of the source in hand */
    TL_VECTOR(tl_loose_line) loose;
} tl_transcript;

void tl_transcript_free(tl_transcript *transcript);

void tl_transcript_open(tl_transcript *transcript, int64_t memory_limit);

bool tl_transcript_add(tl_transcript *transcript, const tl_line *line, tl_error *error);

/* Gives points to the lines of the source in hand. Its table must hold every kind that it can. */
bool tl_transcript_place(tl_transcript *transcript, tl_causes *causes, tl_error *error);

/* A source, once its account is gone. */
typedef struct {
    uint32_t rank;
    tl_pace pace;
} tl_paced_source;

/* Each source gains the tags `meta`, and the first the lines `warnings`. */
typedef struct {
    const tl_paced_source *sources;
    const int64_t *times_ns;
    tl_text meta, warnings;
} tl_retiming;

bool tl_transcript_write(tl_transcript *transcript, const tl_retiming *retiming, tl_output *output,
                         tl_error *error);

#endif
