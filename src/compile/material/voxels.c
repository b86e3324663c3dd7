#include "compile/material/voxels.h"

#include <string.h>

#include "base/bad_download.h"
#include "base/limits.h"
#include "base/number.h"
#include "scene/scene.h"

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

static bool decode_voxels(Bytes file, Location where, Voxels *voxels, Report *report) {
    if (bad_download_kind(file))
        return report_error(report, where, "the file is %s", bad_download_kind(file));
    VoxelHeader header = {0};
    const char *fault = strncmp(file.data, "VOL", 3) == 0 ? read_vol_header(file, &header)
                        : strncmp(file.data, "\x93NUMPY", 6) == 0
                            ? read_npy_header(file, &header)
                            : "voxels are read from Mitsuba .vol and NumPy "
                              ".npy files; convert this to one";
    if (fault)
        return report_error(report, where, "%s", fault);
    for (int i = 0; i < 3; i++) {
        if (header.size[i] < 1 || header.size[i] > MOST_VOXELS_ACROSS)
            return report_error(report, where, "a grid must be from 1 to %d voxels across",
                                MOST_VOXELS_ACROSS);
        voxels->size[i] = (int)header.size[i];
    }
    size_t nx = (size_t)header.size[0], ny = (size_t)header.size[1], nz = (size_t)header.size[2];
    if ((file.size - header.start) / header.value_bytes < nx * ny * nz)
        return report_error(report, where, "the file is cut short");
    if (!(voxels->values = voxels->owned = malloc(nx * ny * nz * sizeof(float))))
        return report_no_memory(report);
    for (size_t i = 0; i < nx * ny * nz; i++) {
        size_t from = header.z_runs_fastest ? (i % nx * ny + i / nx % ny) * nz + i / (nx * ny) : i;
        double value = value_at(file.data + header.start, header.value_bytes, from);
        if (!(value >= 0 && value <= FLT_MAX))
            return report_error(report, where,
                                "voxel %zu holds %g; densities must be finite and not negative", i,
                                value);
        voxels->owned[i] = (float)value;
    }
    return true;
}

static bool take_array(const Object *grid, Voxels *voxels) {
    Report *report = grid->scene->report;
    Array array = object_array(grid, "voxels");
    Vec3 size = object_vec3(grid, "resolution");
    for (int i = 0; i < 3; i++)
        if ((voxels->size[i] = (int)size.axis[i]) != size.axis[i])
            return report_error(report, grid->location, "'resolution' must be whole numbers");
    voxels->values = array.data;
    return (double)array.count == size.x * size.y * size.z ||
           report_error(report, grid->location,
                        "there are %zu voxels for a 'resolution' of %d x %d x %d", array.count,
                        voxels->size[0], voxels->size[1], voxels->size[2]);
}

bool voxels_read(const Object *grid, Voxels *voxels) {
    Scene *scene = grid->scene;
    const char *path = object_text(grid, "path");
    *voxels = (Voxels){0};
    if (object_has(grid, "voxels"))
        return take_array(grid, voxels);
    if (!path)
        return report_error(scene->report, grid->location, "the grid needs a 'path' or 'voxels'");
    Bytes file = {0};
    scene->at = grid->location;
    bool ok = scene_read_file(scene, path, &file) &&
              decode_voxels(file, (Location){path}, voxels, scene->report);
    free(file.data);
    return ok;
}

void voxels_free(Voxels *voxels) {
    free(voxels->owned);
    *voxels = (Voxels){0};
}
