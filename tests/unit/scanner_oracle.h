/* Holds the scanners to each other and to jsmn. The unit test and the fuzzer share it. */
#ifndef TL_TESTS_SCANNER_ORACLE_H
#define TL_TESTS_SCANNER_ORACLE_H

#include "json/members.h"
#include "json/repair.h"
#include "json/scan.h"

typedef enum { DISAGREE, AGREE_TO_DECLINE, AGREE_TO_TAKE } verdict;

static bool same_pairs(const tl_json_pairs *a, const tl_json_pairs *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!tl_text_equal(a->items[i].key, b->items[i].key) ||
            !tl_text_equal(a->items[i].value, b->items[i].value))
            return false;
    return a->count == b->count;
}

/* What the fast path takes must be valid as it stands, and split as jsmn splits it. */
static verdict judge_against_jsmn(tl_text source, tl_text compact) {
    tl_json_object fast = {TL_TEXT("args")};
    tl_json_object slow = {TL_TEXT("args")};
    tl_json_document tokens = {0};
    tl_buffer clean = {0};
    verdict result = AGREE_TO_DECLINE;
    if (tl_json_split_plain(&fast, compact)) {
        tl_repair repair = {source, .is_all = true};
        bool sound = tl_json_repair(&repair, &clean) == TL_JSON_READ && !repair.repaired &&
                     repair.size == source.size && tl_text_equal(tl_buffer_text(&clean), compact);
        tl_json_split(&slow, compact, &tokens);
        result = sound && same_pairs(&fast.members, &slow.members) &&
                         same_pairs(&fast.inner, &slow.inner)
                     ? AGREE_TO_TAKE
                     : DISAGREE;
    }
    tl_json_object_free(&fast);
    tl_json_object_free(&slow);
    tl_json_free(&tokens);
    tl_buffer_free(&clean);
    return result;
}

static bool same_scan(tl_scan a, tl_scan b) {
    return a.status == b.status && (a.status != TL_SCAN_DONE || a.size == b.size);
}

/* `text` begins with a bracket. */
static verdict judge_scanners(tl_text text) {
    size_t room = text.size + TL_SCAN_BLOCK;
    char *padded = memcpy(memset(tl_allocate(room, 1), '}', room), text.data, text.size);
    char *expected = tl_allocate(room, 1);
    char *compact = tl_allocate(room, 1);
    text.data = padded;
    tl_scan twin = tl_scan_scalar(text, expected);
    tl_text wanted = {expected, twin.status == TL_SCAN_DONE ? twin.compact_size : 0};
    verdict result = twin.status == TL_SCAN_DONE
                         ? judge_against_jsmn(tl_text_first(text, twin.size), wanted)
                         : AGREE_TO_DECLINE;
    tl_scanner scanners[TL_MOST_SCANNERS];
    for (size_t i = tl_scanners(scanners); i-- > 0;) {
        tl_scan scan = scanners[i].scan(text, compact);
        if (!same_scan(scan, twin) || !same_scan(scanners[i].scan(text, NULL), twin) ||
            (wanted.size && !tl_text_equal((tl_text){compact, scan.compact_size}, wanted)))
            result = DISAGREE;
    }
    tl_free(padded);
    tl_free(expected);
    tl_free(compact);
    return result;
}

#endif
