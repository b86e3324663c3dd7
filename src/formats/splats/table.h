// What the two kinds of PLY for splats share: columns that are found by name, and harmonics.
#pragma once

#include "formats/ply/header.h"
#include "formats/splats/list.h"

// NO_COLUMN where the element has no such number.
#define NO_COLUMN SIZE_MAX
size_t column_named(const PlyElement *element, const char *name);

// Fills `columns` for `names`, which end with NULL. Returns whether all are there.
bool columns_named(const PlyElement *element, const char *const *names, size_t *columns);

// Those of f_rest_0 and so on, which hold all of red's coefficients, then green's, then blue's.
typedef struct {
    size_t count; // For each colour.
    size_t columns[3][15];
} HarmonicColumns;

// False after a report.
bool find_harmonics(Scanner *scanner, const PlyElement *element, HarmonicColumns *harmonics);

// Gets each row's numbers, by column. Those of lists are 0.
typedef void RowVisitor(void *context, const PlyElement *element, size_t number,
                        const double *values);

// Reads the rows of every element. False after a report.
bool visit_rows(Import *import, Scanner *scanner, const PlyHeader *header, RowVisitor *visit,
                void *context);

// NULL unless the file is compressed.
const PlyElement *compressed_vertices(const PlyHeader *header);

// Begins the list and fills it.
bool read_compressed(Import *import, Scanner *scanner, const PlyHeader *header, SplatList *list);
