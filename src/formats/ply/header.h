// The header of a PLY file: which elements follow, and how their rows are laid out.
#pragma once

#include "formats/polygons/scanner.h"

typedef enum {
    PLY_NONE,
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT32,
    PLY_FLOAT64
} PlyType;

// What a property means. Those up to ROLE_SCALARS are single numbers, and the rest are lists.
typedef enum {
    ROLE_IGNORED,
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_NORMAL_X,
    ROLE_NORMAL_Y,
    ROLE_NORMAL_Z,
    ROLE_U,
    ROLE_V,
    ROLE_RED,
    ROLE_GREEN,
    ROLE_BLUE,
    ROLE_ALPHA,
    ROLE_SPLAT_RED,
    ROLE_SPLAT_GREEN,
    ROLE_SPLAT_BLUE,
    ROLE_PACKED_POSITION, // Of a compressed splat.
    ROLE_TEXTURE,
    ROLE_SCALARS,
    ROLE_CORNERS = ROLE_SCALARS,
    ROLE_CORNER_UVS,
    ROLE_COUNT
} PlyRole;

typedef struct {
    PlyType type;
    PlyType length_type; // PLY_NONE unless it is a list.
    PlyRole role;
    Word name;
} PlyProperty;

typedef enum { ELEMENT_VERTEX, ELEMENT_FACE, ELEMENT_STRIPS, ELEMENT_IGNORED } PlyElementKind;

typedef struct {
    Word name;
    PlyElementKind kind;
    size_t count;
    LIST(PlyProperty) properties;
    PlyType types[ROLE_COUNT]; // PLY_NONE for the roles that it lacks.
} PlyElement;

typedef enum { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyEncoding;

typedef struct {
    PlyEncoding encoding;
    LIST(PlyElement) elements;
    LIST(Word) textures;
    size_t vertex_count;
    bool says_z_is_up; // In a comment, as nerfstudio does.
} PlyHeader;

static inline size_t ply_type_size(PlyType type) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

// Leaves the scanner at the first row. The rest of the file is long enough for the counts.
bool ply_read_header(Scanner *scanner, PlyHeader *header);
void ply_free_header(PlyHeader *header);
