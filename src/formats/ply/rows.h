// Reads one row of a PLY element, in any encoding. It is all inline, as it runs for every number.
#pragma once

#include "formats/ply/header.h"

typedef LIST(double) NumberList;

typedef struct {
    double scalars[ROLE_SCALARS];
    NumberList lists[ROLE_COUNT - ROLE_SCALARS];
} PlyRow;

static inline NumberList *ply_row_list(PlyRow *row, PlyRole role) {
    return &row->lists[role - ROLE_SCALARS];
}

static inline double ply_decode(const char *at, PlyType type, bool swap) {
#define DECODE(Type, bits, swapped)                                                                \
    {                                                                                              \
        union {                                                                                    \
            uint##bits##_t raw;                                                                    \
            Type value;                                                                            \
        } number;                                                                                  \
        memcpy(&number, at, sizeof number);                                                        \
        number.raw = swap ? swapped(number.raw) : number.raw;                                      \
        return (double)number.value;                                                               \
    }
    switch (type) {
    case PLY_INT8:
        return (int8_t)*at;
    case PLY_UINT8:
        return (uint8_t)*at;
    case PLY_INT16:
        DECODE(int16_t, 16, __builtin_bswap16)
    case PLY_UINT16:
        DECODE(uint16_t, 16, __builtin_bswap16)
    case PLY_INT32:
        DECODE(int32_t, 32, __builtin_bswap32)
    case PLY_UINT32:
        DECODE(uint32_t, 32, __builtin_bswap32)
    case PLY_INT64:
        DECODE(int64_t, 64, __builtin_bswap64)
    case PLY_UINT64:
        DECODE(uint64_t, 64, __builtin_bswap64)
    case PLY_FLOAT32:
        DECODE(float, 32, __builtin_bswap32)
    default:
        DECODE(double, 64, __builtin_bswap64)
    }
#undef DECODE
}

static inline bool ply_is_swapped(PlyEncoding encoding) {
    return (encoding == PLY_BIG_ENDIAN) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static inline bool ply_cut_short(Scanner *scanner) {
    return scan_error(scanner,
                      "the file ends before the rows that its header counts; is it cut short?");
}

// Text is read as double whatever its declared type, which keeps survey coordinates whole.
static inline __attribute__((always_inline)) bool
ply_read_number(Scanner *scanner, PlyEncoding encoding, PlyType type, double *value) {
    if (encoding == PLY_TEXT)
        return scan_number(scanner, value);
    if ((size_t)(scanner->end - scanner->at) < ply_type_size(type))
        return ply_cut_short(scanner);
    *value = ply_decode(scanner->at, type, ply_is_swapped(encoding));
    scanner->at += ply_type_size(type);
    return true;
}

// It is skipped where `list` is NULL.
static inline bool ply_read_list(Scanner *scanner, PlyEncoding encoding,
                                 const PlyProperty *property, NumberList *list) {
    double length, ignored;
    if (!ply_read_number(scanner, encoding, property->length_type, &length))
        return false;
    if (length > (double)(scanner->end - scanner->at))
        return ply_cut_short(scanner);
    if (!(length >= 0) || length != (double)(int64_t)length)
        return scan_error(
            scanner, "%g cannot be the length of a list; the rows do not match the header", length);
    if (list)
        list->count = 0;
    for (int64_t i = 0; i < (int64_t)length; i++) {
        if (list && !list_reserve(list, 1))
            return report_no_memory(scanner->scene->report);
        double *value = list ? &list->items[list->count++] : &ignored;
        if (!ply_read_number(scanner, encoding, property->type, value))
            return false;
    }
    return true;
}

static inline bool ply_begin_row(Scanner *scanner, PlyEncoding encoding) {
    return encoding != PLY_TEXT || scan_more_lines(scanner) || ply_cut_short(scanner);
}

// A row of text is one line, so that a wrong count in the header is caught and not misread.
static inline bool ply_end_row(Scanner *scanner, PlyEncoding encoding, const PlyElement *element) {
    return encoding != PLY_TEXT || !scan_more(scanner) ||
           scan_error(scanner,
                      "the line has more numbers than a '%.*s' row; check the header's counts and "
                      "properties",
                      WORD_ARGUMENTS(element->name));
}

static inline void ply_end_rows(Scanner *scanner, PlyEncoding encoding) {
    if (encoding == PLY_TEXT && scan_more_lines(scanner))
        scan_warning(scanner, "what follows the rows that the header counts is ignored");
}

static inline bool ply_read_row(Scanner *scanner, PlyEncoding encoding, const PlyElement *element,
                                PlyRow *row) {
    if (!ply_begin_row(scanner, encoding))
        return false;
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        PlyRole role = property->role;
        if (property->length_type
                ? !ply_read_list(scanner, encoding, property, role ? ply_row_list(row, role) : NULL)
                : !ply_read_number(scanner, encoding, property->type, &row->scalars[role]))
            return false;
    }
    return ply_end_row(scanner, encoding, element);
}
