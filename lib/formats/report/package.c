#include "formats/report/package.h"

#include <expat.h>
#include <minizip/unzip.h>

#include "base/intern.h"

#define DAMAGED "the workbook is damaged; copy or save it again"

enum { CHUNK_BYTES = 1 << 16 };

typedef struct {
    unz64_file_pos position;
    bool read;
} entry;

struct tl_package {
    const char *file;
    tl_text bytes;
    uint64_t offset;
    unzFile archive;
    tl_strings names;
    TL_VECTOR(entry) entries; /* by the id of the name */
};

static voidpf open_memory(voidpf package, const void *path, int mode) {
    (void)path, (void)mode;
    return package;
}

static uLong read_memory(voidpf unused, voidpf stream, void *into, uLong size) {
    tl_package *package = stream;
    tl_text part = tl_text_first(tl_text_after(package->bytes, package->offset), size);
    (void)unused;
    memcpy(into, part.data, part.size);
    package->offset += part.size;
    return part.size;
}

static ZPOS64_T tell_memory(voidpf unused, voidpf stream) {
    (void)unused;
    return ((const tl_package *)stream)->offset;
}

static long seek_memory(voidpf unused, voidpf stream, ZPOS64_T offset, int origin) {
    tl_package *package = stream;
    (void)unused;
    package->offset = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? package->bytes.size
                                : origin == ZLIB_FILEFUNC_SEEK_CUR ? package->offset
                                                                   : 0);
    return package->offset <= package->bytes.size ? 0 : -1;
}

static int do_nothing(voidpf unused, voidpf stream) {
    (void)unused, (void)stream;
    return 0;
}

static bool list_entries(tl_package *package) {
    tl_buffer name = {0};
    unz_file_info64 info;
    int status = unzGoToFirstFile(package->archive);
    for (; status == UNZ_OK; status = unzGoToNextFile(package->archive)) {
        entry found = {0};
        if (unzGetCurrentFileInfo64(package->archive, &info, tl_buffer_reserve(&name, UINT16_MAX),
                                    UINT16_MAX, NULL, 0, NULL, 0) != UNZ_OK ||
            unzGetFilePos64(package->archive, &found.position) != UNZ_OK)
            break;
        if (tl_intern(&package->names, (tl_text){name.data, info.size_filename}) ==
            package->entries.count)
            TL_PUSH(package->entries, found);
    }
    tl_buffer_free(&name);
    return status == UNZ_END_OF_LIST_OF_FILE;
}

tl_package *tl_package_open(tl_text bytes, const char *file, tl_error *error) {
    tl_package *package = TL_NEW(tl_package, 1);
    *package = (tl_package){.file = file, .bytes = bytes};
    zlib_filefunc64_def memory = {
        .zopen64_file = open_memory,
        .zread_file = read_memory,
        .ztell64_file = tell_memory,
        .zseek64_file = seek_memory,
        .zclose_file = do_nothing,
        .zerror_file = do_nothing,
        .opaque = package,
    };
    package->archive = unzOpen2_64(file, &memory);
    if (package->archive && list_entries(package))
        return package;
    tl_fail(error, "%s: the workbook is truncated or damaged; copy or save it again", file);
    tl_package_close(package);
    return NULL;
}

void tl_package_close(tl_package *package) {
    if (package->archive)
        unzClose(package->archive);
    tl_strings_free(&package->names);
    TL_RELEASE(package->entries);
    tl_free(package);
}

static tl_text local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return tl_text_of(colon ? colon + 1 : name);
}

tl_text tl_xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (tl_text_is(local_name(*attributes), name))
            return tl_text_of(attributes[1]);
    return TL_ABSENT;
}

typedef struct {
    const tl_xml_visitor *visitor;
    XML_Parser parser;
    tl_buffer text;
    const tl_error *error;
} visit;

static void open_element(void *context, const char *name, const char **attributes) {
    visit *xml = context;
    xml->text.size = 0;
    if (xml->visitor->open && !xml->error->failed)
        xml->visitor->open(xml->visitor->context, local_name(name), attributes);
}

static void close_element(void *context, const char *name) {
    visit *xml = context;
    if (xml->visitor->close && !xml->error->failed)
        xml->visitor->close(xml->visitor->context, local_name(name), tl_buffer_text(&xml->text));
    xml->text.size = 0;
}

static void add_text(void *context, const char *text, int size) {
    tl_put(&((visit *)context)->text, (tl_text){text, (size_t)size});
}

/* No workbook has a document type, and its entities could expand without bound. */
static void refuse_doctype(void *context, const char *name, const char *system_id,
                           const char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(((visit *)context)->parser, XML_FALSE);
}

/* Returns NULL, or what is wrong with the open part. */
static const char *parse_part(unzFile archive, visit *xml) {
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, open_element, close_element);
    XML_SetCharacterDataHandler(xml->parser, add_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, refuse_doctype);
    for (int size = 1; size && !xml->error->failed;) {
        void *chunk = XML_GetBuffer(xml->parser, CHUNK_BYTES);
        if (!chunk)
            tl_out_of_memory();
        size = unzReadCurrentFile(archive, chunk, CHUNK_BYTES);
        if (size < 0)
            return "it cannot be unpacked";
        if (XML_ParseBuffer(xml->parser, size, size == 0) != XML_STATUS_OK)
            return XML_ErrorString(XML_GetErrorCode(xml->parser));
    }
    return NULL;
}

bool tl_package_read(tl_package *package, tl_text part, const tl_xml_visitor *visitor,
                     tl_error *error) {
    tl_id id = tl_strings_find(&package->names, part);
    if (id == TL_NONE || package->entries.items[id].read ||
        unzGoToFilePos64(package->archive, &package->entries.items[id].position) != UNZ_OK ||
        unzOpenCurrentFile(package->archive) != UNZ_OK)
        return tl_fail(error, "%s: it has no readable part %.*s, so " DAMAGED, package->file,
                       TL_BRIEF(part));
    package->entries.items[id].read = true;
    visit xml = {visitor, XML_ParserCreate(NULL), .error = error};
    if (!xml.parser)
        tl_out_of_memory();
    const char *problem = parse_part(package->archive, &xml);
    if (unzCloseCurrentFile(package->archive) != UNZ_OK && !problem)
        problem = "its checksum is wrong";
    if (problem)
        tl_fail(error, "%s:%.*s: %s, so " DAMAGED, package->file, TL_BRIEF(part), problem);
    XML_ParserFree(xml.parser);
    tl_buffer_free(&xml.text);
    return !error->failed;
}
