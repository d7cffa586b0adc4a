#include "report/names.h"

static bool takes(const tl_name_category *category, bool exact_case, tl_text name) {
    if (!category->parts)
        return !category->is_communication;
    return tl_fits_any(name, category->parts, exact_case ? tl_text_has : tl_text_has_any_case);
}

uint32_t tl_category_of_name(const tl_name_category *categories, bool exact_case, tl_text name) {
    uint32_t place = 0;
    while (!takes(&categories[place], exact_case, name))
        place++;
    return place;
}

uint32_t tl_classify(tl_classifier *classifier, const tl_report *report, uint32_t node,
                     tl_id label) {
    const tl_name_category *category = classifier->categories;
    for (; tl_node_at(report->trace, node)->gpu_class == TL_CLASS_COMM &&
           (category->parts || category->is_communication);
         category++)
        if (category->is_communication)
            return (uint32_t)(category - classifier->categories);
    uint32_t place = tl_map_get(&classifier->known, label);
    if (place == TL_NONE) {
        place = tl_category_of_name(classifier->categories, classifier->exact_case,
                                    tl_report_label(report, label));
        tl_map_set(&classifier->known, label, place);
    }
    return place;
}

void tl_classifier_free(tl_classifier *classifier) {
    tl_map_free(&classifier->known);
}

tl_text tl_without_digits(tl_text name, tl_buffer *scratch) {
    scratch->size = 0;
    for (size_t i = 0; i < name.size; i++)
        if (!tl_is_digit(name.data[i]))
            tl_put_char(scratch, name.data[i]);
    return tl_buffer_text(scratch);
}

tl_text tl_abridged(tl_text name, size_t longest, size_t kept, const char *mark,
                    tl_buffer *scratch) {
    if (tl_text_characters(name, longest).size == name.size)
        return name;
    scratch->size = 0;
    tl_put(scratch, tl_text_characters(name, kept));
    tl_put_string(scratch, mark);
    return tl_buffer_text(scratch);
}
