#include "formats/ply/header.h"

static const char *const type_names[] = {
    [PLY_INT8] = "char int8",        [PLY_UINT8] = "uchar uint8",
    [PLY_INT16] = "short int16",     [PLY_UINT16] = "ushort uint16",
    [PLY_INT32] = "int int32",       [PLY_UINT32] = "uint uint32",
    [PLY_INT64] = "int64",           [PLY_UINT64] = "uint64",
    [PLY_FLOAT32] = "float float32", [PLY_FLOAT64] = "double float64",
};

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_X] = "x",
    [ROLE_Y] = "y",
    [ROLE_Z] = "z",
    [ROLE_NORMAL_X] = "nx normal_x",
    [ROLE_NORMAL_Y] = "ny normal_y",
    [ROLE_NORMAL_Z] = "nz normal_z",
    [ROLE_U] = "u s texture_u texture_s",
    [ROLE_V] = "v t texture_v texture_t",
    [ROLE_RED] = "red r diffuse_red",
    [ROLE_GREEN] = "green g diffuse_green",
    [ROLE_BLUE] = "blue b diffuse_blue",
    [ROLE_ALPHA] = "alpha diffuse_alpha",
    [ROLE_SPLAT_RED] = "f_dc_0",
    [ROLE_SPLAT_GREEN] = "f_dc_1",
    [ROLE_SPLAT_BLUE] = "f_dc_2",
    [ROLE_PACKED_POSITION] = "packed_position",
    [ROLE_TEXTURE] = "texnumber",
    [ROLE_CORNERS] = "vertex_indices vertex_index",
    [ROLE_CORNER_UVS] = "texcoord texcoords",
};

static const char *const element_names[] = {"vertex vertices", "face faces", "tristrips"};
static const char *const encoding_names[] = {"ascii", "binary_little_endian", "binary_big_endian"};

// The position of the entry that lists the word, or `otherwise`.
#define look_up(word, names, otherwise) find_among(word, names, COUNT_OF(names), otherwise)

static int find_among(Word word, const char *const *names, size_t count, int otherwise) {
    int found = word_find(word, names, count);
    return found >= 0 ? found : otherwise;
}

static bool read_format(Scanner *scanner, PlyHeader *header) {
    Word word = scan_word(scanner);
    int encoding = look_up(word, encoding_names, -1);
    header->encoding = (PlyEncoding)encoding;
    return encoding >= 0 ||
           scan_error(
               scanner,
               "the format must be ascii, binary_little_endian or binary_big_endian, not '%.*s'",
               WORD_ARGUMENTS(word));
}

static bool read_element(Scanner *scanner, PlyHeader *header) {
    Word name = scan_word(scanner), number = scan_word(scanner);
    int64_t count;
    if (parse_integer(number.text, &count) != number.text + number.length || count < 0)
        return scan_error(scanner, "an element needs a name and a count, as in 'element face 12'");
    PlyElement element = {name, look_up(name, element_names, ELEMENT_IGNORED), (size_t)count};
    if (element.kind == ELEMENT_VERTEX && count > 0) {
        if (header->vertex_count > 0 || count > INT32_MAX)
            return scan_error(scanner, "the vertices must be one element, of fewer than 2^31");
        header->vertex_count = element.count;
    }
    return list_push(&header->elements, element) || report_no_memory(scanner->scene->report);
}

static bool take_type(Scanner *scanner, Word word, PlyType *type) {
    *type = look_up(word, type_names, PLY_NONE);
    return *type != PLY_NONE ||
           scan_error(scanner, "'%.*s' is not a PLY type, such as uchar, int, float or double",
                      WORD_ARGUMENTS(word));
}

static bool read_property(Scanner *scanner, PlyHeader *header) {
    if (header->elements.count == 0)
        return scan_error(scanner, "a property must follow an 'element' line");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    PlyProperty property = {0};
    Word word = scan_word(scanner);
    bool is_list = word_is(word, "list");
    if ((is_list && !take_type(scanner, scan_word(scanner), &property.length_type)) ||
        !take_type(scanner, is_list ? scan_word(scanner) : word, &property.type))
        return false;
    property.name = scan_word(scanner);
    PlyRole role = look_up(property.name, role_names, ROLE_IGNORED);
    if (element->kind != ELEMENT_IGNORED && is_list == (role >= ROLE_SCALARS) &&
        !element->types[role]) {
        property.role = role;
        element->types[role] = property.type;
    }
    return list_push(&element->properties, property) || report_no_memory(scanner->scene->report);
}

static bool read_comment(Scanner *scanner, PlyHeader *header) {
    Word word = scan_word(scanner);
    if (word_is(word, "Vertical"))
        header->says_z_is_up = word_is(scan_rest(scanner), "Axis: z");
    return !word_is(word, "TextureFile") || list_push(&header->textures, scan_rest(scanner)) ||
           report_no_memory(scanner->scene->report);
}

// A lone CR ends lines only if the first line ends so: binary data may well start with an LF.
static void skip_last_line(Scanner *scanner, bool ends_in_cr) {
    scanner->at += strcspn(scanner->at, "\r\n");
    const char *after_cr = scanner->at + (*scanner->at == '\r');
    scan_next_line(scanner);
    if (ends_in_cr && after_cr[-1] == '\r')
        scanner->at = after_cr;
}

static bool check_elements(Scanner *scanner, const PlyHeader *header) {
    size_t room = (size_t)(scanner->end - scanner->at) + (header->encoding == PLY_TEXT);
    for (size_t e = 0; e < header->elements.count; e++) {
        const PlyElement *element = &header->elements.items[e];
        const PlyType *types = element->types;
        if (element->count == 0)
            continue;
        if (element->kind == ELEMENT_VERTEX && !types[ROLE_PACKED_POSITION] &&
            !(types[ROLE_X] && types[ROLE_Y] && types[ROLE_Z]))
            return scan_error(scanner, "the vertices need the properties x, y and z");
        if ((element->kind == ELEMENT_FACE || element->kind == ELEMENT_STRIPS) &&
            !types[ROLE_CORNERS])
            return scan_error(scanner, "the faces need a list property named vertex_indices");
        size_t least_row = 0;
        for (size_t p = 0; p < element->properties.count; p++) {
            PlyProperty property = element->properties.items[p];
            PlyType first = property.length_type ? property.length_type : property.type;
            least_row += header->encoding == PLY_TEXT ? sizeof "0" : ply_type_size(first);
        }
        if (least_row > 0 && element->count > room / least_row)
            return scan_error(scanner,
                              "the file is too short for its %zu '%.*s' rows; is it cut short?",
                              element->count, WORD_ARGUMENTS(element->name));
        room -= element->count * least_row;
    }
    return true;
}

bool ply_read_header(Scanner *scanner, PlyHeader *header) {
    if (!scan_more_lines(scanner) || !word_is(scan_word(scanner), "ply"))
        return scan_error(scanner, "a PLY file starts with 'ply'; check the file's extension");
    bool ends_in_cr = scanner->at[0] == '\r' && scanner->at[1] != '\n', ok = true;
    while (ok && scan_next_line(scanner)) {
        Word word = scan_word(scanner);
        if (word_is(word, "end_header")) {
            Location last_line = scanner->scene->at;
            skip_last_line(scanner, ends_in_cr);
            Location first_row = scanner->scene->at;
            scanner->scene->at = last_line;
            ok = check_elements(scanner, header);
            scanner->scene->at = first_row;
            return ok;
        }
        if (word_is(word, "format"))
            ok = read_format(scanner, header);
        else if (word_is(word, "element"))
            ok = read_element(scanner, header);
        else if (word_is(word, "property"))
            ok = read_property(scanner, header);
        else if (word_is(word, "comment"))
            ok = read_comment(scanner, header);
        // Anything else is obj_info, or a remark that lacks its keyword.
    }
    return scan_error(scanner, "the header has no 'end_header' line; is the file cut short?");
}

void ply_free_header(PlyHeader *header) {
    for (size_t i = 0; i < header->elements.count; i++)
        list_free(&header->elements.items[i].properties);
    list_free(&header->elements);
    list_free(&header->textures);
}
