#include "formats/report/folder.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/sort.h"
#include "formats/report/csv.h"
#include "formats/report/known.h"
#include "formats/source.h"

typedef struct {
    const char *path;
    tl_text sheet;
} csv_file;

typedef struct {
    csv_file *items;
    size_t count, capacity;
    tl_arena arena;
} csv_files;

/* Absent unless the name is that of a CSV file, compressed or not. */
static tl_text stem_of(tl_text name) {
    name.size -= tl_text_ends(name, ".gz") ? strlen(".gz") : 0;
    size_t size = name.size - TL_MIN(name.size, strlen(".csv"));
    return size && tl_text_is_any_case(tl_text_after(name, size), ".csv")
               ? tl_text_first(name, size)
               : TL_ABSENT;
}

/* LibreOffice saves the sheets of a workbook as WORKBOOK-SHEET.csv. */
static void drop_workbook_name(csv_files *files) {
    tl_text prefix = TL_ABSENT;
    TL_EACH(file, *files)
        if (tl_text_ends(file->sheet, "-gpu_timeline"))
            prefix = tl_text_first(file->sheet, file->sheet.size - strlen("gpu_timeline"));
    TL_EACH(file, *files)
        if (!tl_text_equal(tl_text_first(file->sheet, prefix.size), prefix))
            return;
    TL_EACH(file, *files)
        file->sheet = tl_text_after(file->sheet, prefix.size);
}

static csv_files list_files(const char *path) {
    csv_files files = {0};
    DIR *folder = opendir(path);
    const char *slash = tl_text_ends(tl_text_of(path), "/") ? "" : "/";
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        /* Hidden files, and the lock files of Excel. */
        if (entry->d_name[0] == '.' || entry->d_name[0] == '~')
            continue;
        tl_text file = tl_arena_format(&files.arena, "%s%s%s", path, slash, entry->d_name);
        tl_text stem = stem_of(tl_base_name(file));
        struct stat status;
        if (stem.data && (stat(file.data, &status) != 0 || S_ISREG(status.st_mode)))
            TL_PUSH(files, (csv_file){file.data, stem});
    }
    if (folder)
        closedir(folder);
    drop_workbook_name(&files);
    return files;
}

static void free_files(csv_files *files) {
    TL_RELEASE(*files);
    tl_arena_free(&files->arena);
}

bool tl_is_report_folder(const char *path) {
    csv_files files = list_files(path);
    bool found = false;
    for (size_t i = 0; i < files.count && !found; i++) {
        tl_input input = {0};
        tl_error ignored = {0};
        found = tl_input_open(&input, files.items[i].path, &ignored) &&
                tl_report_header_line(tl_input_peek(&input, TL_HEAD_BYTES)).data;
        tl_input_close(&input);
    }
    free_files(&files);
    return found;
}

static tl_sheet *read_sheet(tl_input *input, tl_error *error) {
    tl_text text;
    if (!tl_input_map(input, &text, error))
        return NULL;
    if (!tl_input_damage(input))
        return tl_read_csv_sheet(text, input->name, error);
    tl_fail(error, "%s: the file is truncated: %s; copy it again", input->name,
            tl_input_damage(input));
    return NULL;
}

static void add_named(tl_book *book, tl_sheet *sheet, tl_text name) {
    sheet->name = tl_arena_copy(&sheet->titles.arena, name);
    tl_book_add(book, sheet);
}

static int in_report_order(const void *context, uint32_t a, uint32_t b) {
    const csv_file *files = context;
    int order =
        TL_COMPARE(tl_report_sheet_place(files[a].sheet), tl_report_sheet_place(files[b].sheet));
    return order ? order : tl_text_compare(files[a].sheet, files[b].sheet);
}

bool tl_read_report_folder(const char *path, tl_book *book, tl_error *error) {
    csv_files files = list_files(path);
    uint32_t *order = tl_identity(files.count);
    tl_sort(order, files.count, in_report_order, files.items);
    for (size_t i = 0; i < files.count && !error->failed; i++) {
        const csv_file *file = &files.items[order[i]];
        if (i && tl_text_equal(file->sheet, files.items[order[i - 1]].sheet))
            tl_fail(error, "%s: two files hold the sheet %.*s; remove one", path,
                    TL_BRIEF(file->sheet));
        tl_input input = {0};
        tl_sheet *sheet =
            tl_input_open(&input, file->path, error) ? read_sheet(&input, error) : NULL;
        if (sheet)
            add_named(book, sheet, file->sheet);
        tl_input_close(&input);
    }
    tl_free(order);
    free_files(&files);
    return !error->failed;
}

bool tl_read_lone_csv(tl_input *input, tl_book *book, tl_error *error) {
    tl_sheet *sheet = read_sheet(input, error);
    tl_text stem = stem_of(tl_base_name(tl_text_of(input->name)));
    if (sheet)
        add_named(book, sheet, tl_lone_sheet_name(sheet, stem.data ? stem : TL_TEXT("sheet")));
    return sheet != NULL;
}
