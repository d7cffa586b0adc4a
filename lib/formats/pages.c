#include "formats/pages.h"

/* The first byte of a page, and places in its header. */
enum { INTERIOR = 5, LEAF = 13 };
enum { CELL_COUNT_AT = 3, LAST_CHILD_AT = 8, LEAF_HEADER_BYTES = 8, INTERIOR_HEADER_BYTES = 12 };
enum { CHILD_BYTES = 4, LEAST_CELL_BYTES = 4, LONGEST_VARINT = 8 };
/* A longer row than the usable size less this goes on in overflow pages. */
enum { LEAF_OVERHEAD_BYTES = 35 };
/* The type of a stored value. Those between the first two are integers. */
enum { NULL_TYPE, FLOAT_TYPE = 7, ZERO_TYPE, ONE_TYPE, FIRST_SIZED_TYPE = 12 };

typedef const unsigned char *place;

static uint32_t big_endian(place at, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | at[i];
    return value;
}

/* Returns what follows it; or NULL if it passes `end`, or has the ninth byte that is rare. */
static inline place read_varint(place at, place end, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < LONGEST_VARINT && at < end; i++) {
        *value = *value << 7 | (*at & 0x7FU);
        if (*at++ < 0x80)
            return at;
    }
    return NULL;
}

static size_t header_size(place page) {
    return *page == LEAF ? LEAF_HEADER_BYTES : INTERIOR_HEADER_BYTES;
}

static size_t cell_offset(place page, size_t cell) {
    return big_endian(page + header_size(page) + 2 * cell, 2);
}

/* The row in a cell of a leaf; absent unless all of it lies there. */
static inline tl_text row_in(const tl_page_walk *walk, place page, size_t offset) {
    place end = page + walk->usable_size;
    uint64_t size;
    uint64_t key;
    place at = read_varint(page + offset, end, &size);
    at = at ? read_varint(at, end, &key) : NULL;
    return at && size <= walk->usable_size - LEAF_OVERHEAD_BYTES && size <= (size_t)(end - at)
               ? (tl_text){(const char *)at, size}
               : TL_ABSENT;
}

/* SQLite gives no row of a page that has an unsound cell. */
static bool has_sound_cells(const tl_page_walk *walk, place page, size_t count) {
    size_t first = header_size(page) + 2 * count;
    if (!count || count > (walk->usable_size - INTERIOR_HEADER_BYTES) / (2 + LEAST_CELL_BYTES))
        return false;
    for (size_t cell = 0; cell < count; cell++) {
        size_t offset = cell_offset(page, cell);
        uint64_t key;
        if (offset < first || offset > walk->usable_size - LEAST_CELL_BYTES ||
            (*page == LEAF
                 ? !row_in(walk, page, offset).data
                 : !read_varint(page + offset + CHILD_BYTES, page + walk->usable_size, &key)))
            return false;
    }
    return true;
}

/* The first page holds the schema. A sound tree has no page twice, which bounds the walk. */
static bool descend(tl_page_walk *walk, uint32_t number) {
    if (number < 2 || number > walk->page_count || walk->depth == TL_PAGES_DEEPEST ||
        ++walk->visited == walk->page_count)
        return false;
    place page = walk->image + (number - 1) * walk->page_size;
    size_t count = big_endian(page + CELL_COUNT_AT, 2);
    walk->path[walk->depth++] = (struct tl_open_page){page, count};
    return (*page == LEAF || *page == INTERIOR) && has_sound_cells(walk, page, count);
}

static uint64_t size_of_type(uint64_t type) {
    static const uint8_t sizes[FIRST_SIZED_TYPE] = {0, 1, 2, 3, 4, 6, 8, 8};
    return type < FIRST_SIZED_TYPE ? sizes[type] : (type - FIRST_SIZED_TYPE) / 2;
}

/* An integer follows a header and a page's own, so the eight bytes that end with it can be read. */
static int64_t integer_at(place at, size_t size) {
    uint64_t word;
    memcpy(&word, at + size - sizeof word, sizeof word);
    size_t spare_bits = 8 * (sizeof word - size);
    return (int64_t)(be64toh(word) << spare_bits) >> spare_bits;
}

/* False for a float or a blob, which SQLite has its own ways to convert. */
static bool read_value(place at, uint32_t type, tl_stored_value *value) {
    *value = (tl_stored_value){TL_MISSING};
    if (type > NULL_TYPE && type < FLOAT_TYPE)
        *value = (tl_stored_value){integer_at(at, size_of_type(type)), .is_integer = true};
    else if (type == ZERO_TYPE || type == ONE_TYPE)
        *value = (tl_stored_value){type - ZERO_TYPE, .is_integer = true};
    else if (type > FIRST_SIZED_TYPE && type % 2)
        value->text = (tl_text){(const char *)at, size_of_type(type)};
    else
        return type == NULL_TYPE;
    return true;
}

/* A row is a header of types, and then the values. One that is older than a column lacks it. */
static bool read_row(const tl_page_walk *walk, tl_text row, tl_stored_value *values) {
    place start = (place)row.data;
    uint64_t offset;
    place at = read_varint(start, start + row.size, &offset);
    if (!at || offset > row.size)
        return false;
    place header_end = start + offset;
    struct {
        uint32_t type, offset;
    } stored[UINT8_MAX + 1];
    stored[0].type = stored[0].offset = NULL_TYPE;
    for (size_t column = 1; column <= walk->stored_count; column++) {
        uint64_t type;
        if (at < header_end && *at < 0x80)
            type = *at++;
        else if (!(at = read_varint(at, header_end, &type)))
            return false;
        stored[column].type = (uint32_t)type;
        stored[column].offset = (uint32_t)offset;
        offset += size_of_type(type);
    }
    if (offset > row.size || (at >= header_end && offset != row.size))
        return false;
    for (size_t i = 0; i < walk->count; i++)
        if (!read_value(start + stored[walk->places[i]].offset, stored[walk->places[i]].type,
                        &values[i]))
            return false;
    return true;
}

tl_page_step tl_pages_next(tl_page_walk *walk, tl_stored_value *values) {
    if (!walk->visited) {
        for (size_t i = 0; i < walk->count; i++)
            walk->stored_count = TL_MAX(walk->stored_count, walk->places[i]);
        if (!descend(walk, walk->root))
            return TL_PAGES_DECLINED;
    }
    while (walk->depth) {
        struct tl_open_page *open = &walk->path[walk->depth - 1];
        place page = open->bytes;
        size_t cell = open->next++;
        if (cell >= open->cell_count + (*page == INTERIOR))
            walk->depth--;
        else if (*page == LEAF)
            return read_row(walk, row_in(walk, page, cell_offset(page, cell)), values)
                       ? TL_PAGES_ROW
                       : TL_PAGES_DECLINED;
        else if (!descend(walk, big_endian(page + (cell < open->cell_count ? cell_offset(page, cell)
                                                                           : LAST_CHILD_AT),
                                           CHILD_BYTES)))
            return TL_PAGES_DECLINED;
    }
    return TL_PAGES_END;
}
