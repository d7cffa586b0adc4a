/* The XML parts of a zip archive in memory, read as a series of elements. */
#ifndef TL_FORMATS_REPORT_PACKAGE_H
#define TL_FORMATS_REPORT_PACKAGE_H

#include "base/buffer.h"

typedef struct tl_package tl_package;

/* Names come without their namespace's prefix. Either function may be NULL, and stops the reading
 * by failing. `text` is what came since the last tag: the content of an element with no children.
 */
typedef struct {
    void (*open)(void *context, tl_text name, const char **attributes);
    void (*close)(void *context, tl_text name, tl_text text);
    void *context;
} tl_xml_visitor;

/* The bytes and the name must outlive the package. NULL on failure. */
tl_package *tl_package_open(tl_text bytes, const char *file, tl_error *error);
void tl_package_close(tl_package *package);

/* A part can be read once. */
bool tl_package_read(tl_package *package, tl_text part, const tl_xml_visitor *visitor,
                     tl_error *error);

/* Absent if there is no attribute of this name, whatever its prefix. */
tl_text tl_xml_attribute(const char **attributes, const char *name);

#endif
