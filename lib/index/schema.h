/* The tables of an index, which tl-index(1) describes. */
#ifndef TL_INDEX_SCHEMA_H
#define TL_INDEX_SCHEMA_H

/* In the file's header, as its application_id ("tlix") and its user_version. The version changes
 * with the tables. */
enum { TL_INDEX_APPLICATION = 0x746C6978, TL_INDEX_VERSION = 2 };

/* The tables of version 1, and what makes version 2 of them. */
extern const char tl_index_schema[], tl_index_upgrade[];

#endif
