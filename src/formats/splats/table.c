#include "formats/splats/table.h"

#include "formats/ply/rows.h"

size_t column_named(const PlyElement *element, const char *name) {
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        if (!property->length_type && word_is(property->name, name))
            return i;
    }
    return NO_COLUMN;
}

bool columns_named(const PlyElement *element, const char *const *names, size_t *columns) {
    bool has_all = true;
    for (size_t i = 0; names[i]; i++)
        has_all &= (columns[i] = column_named(element, names[i])) != NO_COLUMN;
    return has_all;
}

bool find_harmonics(Scanner *scanner, const PlyElement *element, HarmonicColumns *harmonics) {
    static const char prefix[] = "f_rest_";
    size_t count = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        Word name = element->properties.items[i].name;
        count += name.length >= sizeof prefix && word_is((Word){name.text, strlen(prefix)}, prefix);
    }
    harmonics->count = count / 3;
    bool has_all = count % 3 == 0;
    for (size_t channel = 0; channel < 3; channel++) {
        for (size_t k = 0; k < harmonics->count && k < COUNT_OF(harmonics->columns[0]); k++) {
            char name[32];
            snprintf(name, sizeof name, "%s%zu", prefix, channel * harmonics->count + k);
            has_all &= (harmonics->columns[channel][k] = column_named(element, name)) != NO_COLUMN;
        }
    }
    return has_all || scan_error(scanner,
                                 "the splats have %zu 'f_rest' properties, which must be 9, 24 or "
                                 "45, numbered from 0; export the file again",
                                 count);
}

static bool read_values(Scanner *scanner, PlyEncoding encoding, const PlyElement *element,
                        double *values) {
    if (!ply_begin_row(scanner, encoding))
        return false;
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        if (property->length_type ? !ply_read_list(scanner, encoding, property, NULL)
                                  : !ply_read_number(scanner, encoding, property->type, &values[i]))
            return false;
    }
    return ply_end_row(scanner, encoding, element);
}

bool visit_rows(Import *import, Scanner *scanner, const PlyHeader *header, RowVisitor *visit,
                void *context) {
    for (size_t e = 0; e < header->elements.count; e++) {
        const PlyElement *element = &header->elements.items[e];
        double *values = import_alloc(import, element->properties.count, sizeof *values);
        if (!values)
            return false;
        for (size_t i = 0; i < element->count && element->properties.count > 0; i++) {
            if (!read_values(scanner, header->encoding, element, values))
                return false;
            visit(context, element, i, values);
        }
    }
    ply_end_rows(scanner, header->encoding);
    return true;
}
