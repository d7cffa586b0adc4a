/* The stage of tl-parse: finds the format of a file by its content, and has that format read it. */
#ifndef TL_FORMATS_PARSE_H
#define TL_FORMATS_PARSE_H

#include "formats/operands.h"
#include "formats/source.h"

/* The files that some operands stand for, less those of a job that are no rank. */
bool tl_find_traces(tl_words words, const tl_parse_settings *settings, tl_operands *files,
                    tl_error *error);

/* Reads one of those. */
bool tl_parse_operand(const tl_operands *files, size_t place, tl_parse_settings settings,
                      const tl_routes *routes, tl_error *error);

/* Reads a file, a folder, or for NULL and "-" standard input. `place` is its place among the files.
 */
bool tl_parse_file(const char *path, size_t place, const tl_parse_settings *settings,
                   const tl_routes *routes, tl_error *error);

/* The same for one source, whose input the caller opens and closes. */
bool tl_parse_source(tl_source *source, tl_error *error);

/* tl-parse's job: prints each file, or else standard input, as a source of the stream. `only` names
 * the kinds of event to keep, if not the usual ones. */
bool tl_parse(tl_words files, tl_parse_settings settings, tl_words only, const char *output_path,
              tl_error *error);

/* Prints a line for each of those files: its rank, or - if only reading it can tell, and its path.
 */
bool tl_list_traces(tl_words files, const tl_parse_settings *settings, const char *output_path,
                    tl_error *error);

/* Sets a bit for each kind of event in lists such as "op,kernel". */
bool tl_choose_kinds(tl_words lists, unsigned *bits, tl_error *error);

#endif
