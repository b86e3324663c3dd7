#include "voxels/dense.h"

#include <float.h>
#include <string.h>

#include "base/bad_download.h"
#include "base/limits.h"
#include "base/number.h"

// What a file's header says.
typedef struct {
    int64_t size[3];
    size_t start, value_bytes; // 1 is a byte that stands for 0 to 1. 4 and 8 are floats.
    bool z_runs_fastest;
} VoxelHeader;

static int32_t word_at(Bytes file, size_t at) {
    int32_t word;
    memcpy(&word, file.data + at, sizeof word);
    return word;
}

// The header readers return what is wrong, or NULL.

// "VOL", the version, and then words: the encoding, three sizes, the channels, and a box.
static const char *read_vol_header(Bytes file, VoxelHeader *header) {
    enum { HEADER_BYTES = 48, ENCODING_FLOAT = 1, ENCODING_BYTE = 3 };
    if (file.size < HEADER_BYTES)
        return "the file is cut short";
    int32_t encoding = word_at(file, 4);
    if (file.data[3] != 3 || (encoding != ENCODING_FLOAT && encoding != ENCODING_BYTE))
        return "only version 3 is read, with 32-bit floats or bytes";
    if (word_at(file, 20) != 1)
        return "a grid has one channel, its density; give the colour as 'scattering'";
    *header = (VoxelHeader){{word_at(file, 8), word_at(file, 12), word_at(file, 16)},
                            HEADER_BYTES,
                            encoding == ENCODING_FLOAT ? 4 : 1};
    return NULL;
}

// As Mitsuba has it, an array is indexed [z, y, x], and may have a last axis for its one channel.
static bool read_npy_shape(const char *text, int64_t size[3]) {
    int64_t lengths[5];
    size_t count = 0;
    for (const char *end; count < COUNT_OF(lengths) &&
                          (end = parse_integer(text += strspn(text, " ,"), &lengths[count]));
         text = end)
        count++;
    if (*text != ')' || (count != 3 && (count != 4 || lengths[3] != 1)))
        return false;
    for (int i = 0; i < 3; i++)
        size[i] = lengths[2 - i];
    return true;
}

// A signature, the version, a length, and that much of a Python dictionary.
static const char *read_npy_header(Bytes file, VoxelHeader *header) {
    static const char shape_key[] = "'shape': (";
    if (file.size < 12)
        return "the file is cut short";
    bool is_first_version = file.data[6] == 1;
    size_t first = is_first_version ? 10 : 12;
    header->start = first + ((uint32_t)word_at(file, 8) & (is_first_version ? 0xffff : UINT32_MAX));
    if (header->start > file.size || header->start == first)
        return "the file is cut short";
    file.data[header->start - 1] = '\0';
    const char *text = file.data + first, *shape = strstr(text, shape_key);
    header->value_bytes = strstr(text, "'descr': '<f4'")   ? 4
                          : strstr(text, "'descr': '<f8'") ? 8
                          : strstr(text, "'descr': '|u1'") ? 1
                                                           : 0;
    header->z_runs_fastest = strstr(text, "'fortran_order': True");
    if (header->value_bytes == 0)
        return "the array must be of float32, float64 or uint8";
    return shape && read_npy_shape(shape + strlen(shape_key), header->size)
               ? NULL
               : "the array must have three axes: z, y and x";
}

static double value_at(const char *values, size_t value_bytes, size_t i) {
    if (value_bytes == 1)
        return (uint8_t)values[i] / 255.0;
    return value_bytes == 4 ? *(float *)memcpy(&(float){0}, values + 4 * i, 4)
                            : *(double *)memcpy(&(double){0}, values + 8 * i, 8);
}

static double value_of(const VoxelHeader *header, const char *values, const int64_t at[3]) {
    const int64_t *n = header->size;
    int64_t i = header->z_runs_fastest ? (at[0] * n[1] + at[1]) * n[2] + at[2]
                                       : (at[2] * n[1] + at[1]) * n[0] + at[0];
    return value_at(values, header->value_bytes, (size_t)i);
}

static bool fill_leaf(const VoxelHeader *header, const char *values, int border,
                      const int32_t corner[3], SparseGrid *grid) {
    float leaf[LEAF_VOXELS];
    for (int i = 0; i < LEAF_VOXELS; i++) {
        int64_t at[3] = {corner[0] + (i >> 6), corner[1] + (i >> 3 & 7), corner[2] + (i & 7)};
        bool is_inside = true;
        for (int axis = 0; axis < 3; axis++) {
            int64_t x = at[axis] - 1, last = header->size[axis] - 1;
            is_inside &= x >= -border && x <= last + border;
            at[axis] = x < 0 ? 0 : x > last ? last : x;
        }
        double value = is_inside ? value_of(header, values, at) : 0;
        if (!(value >= 0 && value <= FLT_MAX))
            return report_error(
                grid->report, grid->where,
                "voxel %zu holds %g; densities must be finite and not negative",
                (size_t)((at[2] * header->size[1] + at[1]) * header->size[0] + at[0]), value);
        leaf[i] = (float)value;
    }
    return sparse_put_leaf(grid, corner, leaf);
}

// The first voxel is at 1, which leaves room for a border.
static bool fill_grid(const VoxelHeader *header, const char *values, bool holds_edge,
                      SparseGrid *grid) {
    const int64_t *n = header->size;
    grid->placement = transform_compose(
        transform_scale(vec3(1 / (double)n[0], 1 / (double)n[1], 1 / (double)n[2])),
        transform_translate(vec3(-0.5, -0.5, -0.5)));
    int32_t at[3];
    for (at[2] = 0; at[2] < n[2] + 2; at[2] += LEAF_SIDE)
        for (at[1] = 0; at[1] < n[1] + 2; at[1] += LEAF_SIDE)
            for (at[0] = 0; at[0] < n[0] + 2; at[0] += LEAF_SIDE)
                if (!fill_leaf(header, values, holds_edge, at, grid))
                    return false;
    return true;
}

bool dense_from_array(const float *values, const int size[3], bool holds_edge, SparseGrid *grid) {
    VoxelHeader header = {{size[0], size[1], size[2]}, .value_bytes = sizeof *values};
    return fill_grid(&header, (const char *)values, holds_edge, grid);
}

bool dense_from_file(Bytes file, bool holds_edge, SparseGrid *grid) {
    Report *report = grid->report;
    if (bad_download_kind(file))
        return report_error(report, grid->where, "the file is %s", bad_download_kind(file));
    VoxelHeader header = {0};
    const char *fault = strncmp(file.data, "VOL", 3) == 0 ? read_vol_header(file, &header)
                        : strncmp(file.data, "\x93NUMPY", 6) == 0
                            ? read_npy_header(file, &header)
                            : "voxels are read from OpenVDB, NanoVDB, Mitsuba .vol and NumPy "
                              ".npy files; convert this to one";
    if (fault)
        return report_error(report, grid->where, "%s", fault);
    for (int i = 0; i < 3; i++)
        if (header.size[i] < 1 || header.size[i] > MOST_VOXELS_ACROSS)
            return report_error(report, grid->where, "a grid must be from 1 to %d voxels across",
                                MOST_VOXELS_ACROSS);
    size_t count = (size_t)(header.size[0] * header.size[1] * header.size[2]);
    if ((file.size - header.start) / header.value_bytes < count)
        return report_error(report, grid->where, "the file is cut short");
    return fill_grid(&header, file.data + header.start, holds_edge, grid);
}
