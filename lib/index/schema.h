/* The tables of an index, which tl-index(1) describes. */
#ifndef TL_INDEX_SCHEMA_H
#define TL_INDEX_SCHEMA_H

/* In the file's header, as its application_id ("tlix") and its user_version. The version changes
 * with the tables. */
enum { TL_INDEX_APPLICATION = 0x746C6978, TL_INDEX_VERSION = 1 };

extern const char tl_index_schema[];

#endif
