// SuperSplat's compressed PLY, as PlayCanvas's engine reads it. A splat is four words of bit
// fields, most of them fractions of the ranges that its chunk of 256 has. Any harmonics follow, a
// byte each.
#include "formats/splats/table.h"

enum { CHUNK_LENGTH = 256 };
enum { CENTERS, SCALES, COLORS, RANGE_COUNT };
enum { WORD_CENTER, WORD_ROTATION, WORD_SCALES, WORD_COLOR, WORD_COUNT };

static const char *const word_names[] = {"packed_position", "packed_rotation", "packed_scale",
                                         "packed_color", NULL};
static const char *const range_names[RANGE_COUNT][7] = {
    {"min_x", "min_y", "min_z", "max_x", "max_y", "max_z"},
    {"min_scale_x", "min_scale_y", "min_scale_z", "max_scale_x", "max_scale_y", "max_scale_z"},
    {"min_r", "min_g", "min_b", "max_r", "max_g", "max_b"}};

typedef struct {
    SplatList *list;
    const PlyElement *chunks, *vertices, *harmonics; // The last may be NULL.
    size_t range_columns[RANGE_COUNT][6], word_columns[WORD_COUNT];
    bool has_color_ranges; // Early files have none.
    HarmonicColumns harmonic_columns;
    Box (*ranges)[RANGE_COUNT]; // For each chunk.
} Compressed;

static const PlyElement *element_named(const PlyHeader *header, const char *name) {
    for (size_t i = 0; i < header->elements.count; i++)
        if (word_is(header->elements.items[i].name, name))
            return &header->elements.items[i];
    return NULL;
}

const PlyElement *compressed_vertices(const PlyHeader *header) {
    const PlyElement *vertices = element_named(header, "vertex");
    return vertices && column_named(vertices, word_names[WORD_CENTER]) != NO_COLUMN ? vertices
                                                                                    : NULL;
}

static void take_chunk(const Compressed *file, size_t number, const double *values) {
    for (int range = 0; range < RANGE_COUNT; range++) {
        Box *box = &file->ranges[number][range];
        const size_t *columns = file->range_columns[range];
        bool is_given = range != COLORS || file->has_color_ranges;
        for (int i = 0; i < 3; i++) {
            box->low.axis[i] = is_given ? values[columns[i]] : 0;
            box->high.axis[i] = is_given ? values[columns[3 + i]] : 1;
        }
    }
}

static double fraction(uint32_t word, int shift, int bits) {
    uint32_t whole = (1u << bits) - 1;
    return (double)(word >> shift & whole) / whole;
}

static Vec3 within(Box range, double x, double y, double z) {
    return vec3_add(range.low, vec3_mul(box_size(range), vec3(x, y, z)));
}

static Vec3 unpack_vector(uint32_t word, Box range) {
    return within(range, fraction(word, 21, 11), fraction(word, 11, 10), fraction(word, 0, 11));
}

// Of w, x, y and z, the largest is left out, and the top two bits say which.
static Quaternion unpack_rotation(uint32_t word) {
    double q[4], rest = 1;
    uint32_t missing = word >> 30;
    for (uint32_t i = 0, shift = 30; i < 4; i++) {
        q[i] = i == missing ? 0 : (fraction(word, (int)(shift -= 10), 10) - 0.5) * M_SQRT2;
        rest -= q[i] * q[i];
    }
    q[missing] = sqrt(fmax(rest, 0));
    return (Quaternion){q[1], q[2], q[3], q[0]};
}

static void take_vertex(const Compressed *file, size_t number, const double *values) {
    const Box *ranges = file->ranges[number / CHUNK_LENGTH];
    uint32_t words[WORD_COUNT];
    for (int i = 0; i < WORD_COUNT; i++) {
        double value = values[file->word_columns[i]];
        words[i] = fabs(value) <= UINT32_MAX ? (uint32_t)(int64_t)value : 0;
    }
    Vec3 logarithms = unpack_vector(words[WORD_SCALES], ranges[SCALES]);
    uint32_t rgba = words[WORD_COLOR];
    Splat splat = {
        unpack_vector(words[WORD_CENTER], ranges[CENTERS]),
        vec3(exp(logarithms.x), exp(logarithms.y), exp(logarithms.z)),
        unpack_rotation(words[WORD_ROTATION]), fraction(rgba, 0, 8),
        within(ranges[COLORS], fraction(rgba, 24, 8), fraction(rgba, 16, 8), fraction(rgba, 8, 8))};
    splat_list_add(file->list, &splat);
}

// The bytes cut the range from -4 to 4 into equal steps, and the outer two stand for its ends.
static void take_harmonics(const Compressed *file, size_t number, const double *values) {
    for (int channel = 0; channel < 3; channel++) {
        for (size_t k = 0; k < file->list->harmonic_count; k++) {
            double byte = values[file->harmonic_columns.columns[channel][k]];
            double share = byte == 0 ? 0 : byte == UINT8_MAX ? 1 : (byte + 0.5) / 256;
            splat_list_set_harmonic(file->list, number, k, channel, 8 * share - 4);
        }
    }
}

static void take_row(void *context, const PlyElement *element, size_t number,
                     const double *values) {
    const Compressed *file = context;
    if (element == file->chunks)
        take_chunk(file, number, values);
    else if (element == file->vertices)
        take_vertex(file, number, values);
    else if (element == file->harmonics)
        take_harmonics(file, number, values);
}

static bool find_columns(Scanner *scanner, Compressed *file) {
    const PlyElement *chunks = file->chunks;
    size_t count = file->vertices->count;
    if (!chunks || chunks > file->vertices || chunks->count * CHUNK_LENGTH < count ||
        !columns_named(chunks, range_names[CENTERS], file->range_columns[CENTERS]) ||
        !columns_named(chunks, range_names[SCALES], file->range_columns[SCALES]))
        return scan_error(scanner,
                          "compressed splats must follow a 'chunk' with the ranges of each %d of "
                          "them; export the file again",
                          CHUNK_LENGTH);
    file->has_color_ranges =
        columns_named(chunks, range_names[COLORS], file->range_columns[COLORS]);
    if (!columns_named(file->vertices, word_names, file->word_columns))
        return scan_error(scanner, "compressed splats need packed_position, packed_rotation, "
                                   "packed_scale and packed_color");
    if (file->harmonics && file->harmonics->count != count)
        return scan_error(scanner, "there are %zu 'sh' rows for %zu splats; export the file again",
                          file->harmonics->count, count);
    return !file->harmonics || find_harmonics(scanner, file->harmonics, &file->harmonic_columns);
}

bool read_compressed(Import *import, Scanner *scanner, const PlyHeader *header, SplatList *list) {
    Compressed file = {list, element_named(header, "chunk"), compressed_vertices(header),
                       element_named(header, "sh")};
    return file.vertices && find_columns(scanner, &file) &&
           (file.ranges = import_alloc(import, file.chunks->count, sizeof *file.ranges)) &&
           splat_list_begin(list, import, file.vertices->count, file.harmonic_columns.count) &&
           visit_rows(import, scanner, header, take_row, &file);
}
