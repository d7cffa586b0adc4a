/* Sheets as lists of fields. A field is one row, which says all there is to say of a column.
 *
 * A sheet is made of items, known by their index. Either each is a row, or the TL_KEY fields group
 * them into rows and the other fields are statistics of a group. */
#ifndef TL_TABLE_FIELD_H
#define TL_TABLE_FIELD_H

#include "table/groups.h"
#include "table/sheet.h"

/* What a field is read from. */
typedef struct {
    void *context;
    const void *item; /* if the items are in an array */
    uint32_t index;   /* of the item; for a whole row, of its first */
    tl_span group;    /* the items of the row; none while keys are read for grouping */
    int argument;     /* the field's own */
    uint32_t repeat;  /* of a field with `names`: which of them */
    uint32_t row;     /* the place of `group` among the groups */
} tl_at;

/* The text of the cell need last only until the next call. A time cell is converted to the field's
 * unit; any other number is in that unit already. */
typedef tl_cell tl_getter(const tl_at *at);

/* Defines a getter that is one expression of `at`. */
#define TL_GETTER(name, cell)                                                                      \
    static tl_cell name(const tl_at *at) {                                                         \
        return cell;                                                                               \
    }

/* How a field is read: fill it with one of the macros below. */
typedef struct {
    enum {
        TL_READ_NOTHING,
        TL_READ_ITEM,
        TL_READ_ROW,
        TL_READ_FIELDS,
        TL_READ_INT64,
        TL_READ_UINT32,
        TL_READ_SIZE,
        TL_READ_DOUBLE,
        TL_READ_FLAG,
        TL_READ_TEXT,
        TL_READ_STRING,
        TL_READ_CELL,
    } kind;
    tl_getter *get;
    int argument; /* or the offset of a member */
    const struct tl_field *fields;
} tl_read;

/* clang-format off */
/* A getter of each item, and optionally its argument. */
#define TL_GET(...) {TL_READ_ITEM, __VA_ARGS__}
/* A getter of a whole row. The field's statistic is only a label. */
#define TL_GET_ROW(...) {TL_READ_ROW, __VA_ARGS__}
/* A member of each item. An int64_t whose field has a unit of time holds nanoseconds. */
#define TL_MEMBER(type, member) \
    {_Generic(((type *)0)->member, int64_t: TL_READ_INT64, uint32_t: TL_READ_UINT32, \
              size_t: TL_READ_SIZE, double: TL_READ_DOUBLE, bool: TL_READ_FLAG, \
              tl_text: TL_READ_TEXT, const char *: TL_READ_STRING, tl_cell: TL_READ_CELL), \
     NULL, offsetof(type, member)}
/* Starts a field that stands for a list of fields. It may have `needs` and `names`. */
#define TL_INCLUDE(list) "", TL_VALUE, {TL_READ_FIELDS, .fields = (list)}
/* clang-format on */

/* A list of these ends with a row of zeros. */
typedef struct tl_field {
    const char *title; /* a key with the title "" groups but is not shown */
    tl_aggregate how;
    tl_read read;
    tl_role role;
    tl_unit unit;
    const char *help;
    unsigned needs; /* the column exists only if all these bits are among the items' features */
    /* Repeats the field until this gives an empty cell. Each replaces the * in the title. */
    tl_getter *names;
} tl_field;

/* One of the columns of a TL_STATS field, whose title gains an underscore and the name. */
typedef struct {
    const char *name;
    tl_aggregate how;
    tl_cell (*finish)(const tl_doubles *values); /* NULL if `how` says it all */
} tl_statistic;

typedef struct {
    void *context;
    const void *array; /* may be NULL */
    size_t item_size;
    size_t count;
    const uint32_t *indices; /* the items; NULL for 0, 1, ... count - 1 */
    unsigned features;
    const tl_statistic *statistics; /* ends with zeros; NULL for mean, median, std, min and max */
    bool texts_last; /* unchanged, as long as the sheet does, which then borrows them */
} tl_items;

/* Starts a tl_items for a TL_VECTOR. */
#define TL_ITEMS(context, vector) (context), (vector).items, sizeof *(vector).items, (vector).count

/* A sheet's definition. Lists of definitions hold pointers, and end with NULL. */
typedef struct tl_sheet_def {
    const char *name, *help;
    const tl_field *fields;
    /* For table/writer.h. NULL stands for a sheet with no rows. */
    tl_sheet *(*make)(const struct tl_sheet_def *def, void *context);
    const char *order;     /* the title of the column that rows go by, descending; or NULL */
    const char *shares_of; /* the title of the column to add shares of; or NULL */
    unsigned needs;        /* the writer's features that it takes to be written unasked */
    bool even_if_empty;
    bool ranked;      /* the writer's `top` cuts it */
    const char *hint; /* what to do if it has no rows */
    int argument;     /* for a `make` that serves several sheets */
} tl_sheet_def;

/* Both make a sheet, in the definition's order and with its shares. The first has a row for each
 * item, where statistics are only labels; the second has one for each group of equal keys. */
tl_sheet *tl_list_sheet(const tl_sheet_def *def, const tl_items *items);
tl_sheet *tl_group_sheet(const tl_sheet_def *def, const tl_items *items);

/* Their steps. The first gives each item's group, for the caller to free. Those that add rows add
 * the columns too, even if there is no row. */
uint32_t *tl_number_items(const tl_field *fields, const tl_items *items, size_t *group_count);
tl_groups tl_group_items(const tl_field *fields, const tl_items *items);
void tl_add_group_rows(tl_sheet *sheet, const tl_field *fields, const tl_items *items,
                       const tl_groups *groups);
void tl_add_item_rows(tl_sheet *sheet, const tl_field *fields, const tl_items *items);
tl_sheet *tl_finish_sheet(const tl_sheet_def *def, tl_sheet *sheet);

/* A sheet with the columns that need no feature, and no rows. */
tl_sheet *tl_empty_sheet(const tl_sheet_def *def);

/* Adds the row of one struct. */
static inline void tl_add_row(tl_sheet *sheet, const tl_field *fields, const void *item) {
    tl_add_item_rows(sheet, fields, &(tl_items){.array = item, .count = 1});
}

/* Gives their meanings to the columns of a sheet that was filled by title. */
void tl_describe_columns(tl_sheet *sheet, const tl_field *fields);

#endif
