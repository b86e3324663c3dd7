// Niantic's SPZ, as the README of its library describes it. Up to version 3 the whole file is
// gzipped, which has been undone by now. From version 4 each array is packed by Zstandard.
#include <errno.h>

#include "base/limits.h"
#include "formats/splats/list.h"
#include "formats/splats/splats.h"
#include "image/small_float.h"
#include "image/zstd.h"

enum {
    HEADER_VERSION = 4,
    HEADER_COUNT = 8,
    HEADER_DEGREE = 12,
    HEADER_FRACTION_BITS = 13,
    HEADER_FLAGS = 14,
    HEADER_STREAM_COUNT = 15,
    HEADER_END_3 = 16,
    HEADER_TABLE = 16,
    HEADER_END_4 = 32
};
enum { FLAG_ANTIALIASED = 1, FLAG_EXTENSIONS = 2 };
enum { LAST_VERSION = 4, HIGHEST_DEGREE = 4 };

// In the file's order.
enum { CENTERS, OPACITIES, COLORS, SCALES, ROTATIONS, HARMONICS, ARRAY_COUNT };

typedef struct {
    Import *import;
    Span file, extensions;
    uint32_t version;
    size_t count, harmonic_count;
    double step; // Of a coordinate.
    size_t widths[ARRAY_COUNT];
    const uint8_t *arrays[ARRAY_COUNT];
} Spz;

#define fail(spz, ...)                                                                             \
    report_error((spz)->import->scene->report, (spz)->import->scene->at, __VA_ARGS__)
#define warn(spz, ...)                                                                             \
    report_warning((spz)->import->scene->report, (spz)->import->scene->at, __VA_ARGS__)

static bool cut_short(const Spz *spz) {
    return fail(spz, "the file ends before the splats that its header counts; is it cut short?");
}

static bool read_header(Spz *spz) {
    Import *import = spz->import;
    const uint8_t *header = spz->file.data;
    if (spz->file.size < 4 || memcmp(header, "NGSP", 4) != 0)
        return import_check_text(import, import->path, &import->bytes) &&
               import_refuse_unrecognised(import, "SPZ");
    if (spz->file.size < HEADER_END_3)
        return cut_short(spz);
    spz->version = (uint32_t)span_number(spz->file, HEADER_VERSION, 4);
    if (spz->version < 1 || spz->version > LAST_VERSION)
        return fail(spz, "SPZ version %u is not supported, only 1 to %d; convert the file to PLY",
                    spz->version, LAST_VERSION);
    size_t degree = header[HEADER_DEGREE];
    if (degree > HIGHEST_DEGREE)
        return fail(spz, "the harmonics have degree %zu, and SPZ allows %d; is the file damaged?",
                    degree, HIGHEST_DEGREE);
    if (header[HEADER_FLAGS] & ~(FLAG_ANTIALIASED | FLAG_EXTENSIONS))
        warn(spz, "the header has flags that SPZ does not define, and they are ignored");
    spz->count = span_number(spz->file, HEADER_COUNT, 4);
    spz->harmonic_count = degree * (degree + 2);
    spz->step = ldexp(1, -header[HEADER_FRACTION_BITS]);
    const size_t widths[ARRAY_COUNT] = {
        spz->version == 1 ? 6 : 9, 1, 3, 3, spz->version < 3 ? 3 : 4, 3 * spz->harmonic_count};
    memcpy(spz->widths, widths, sizeof widths);
    return true;
}

// Finding the arrays.

static bool find_plain_arrays(Spz *spz) {
    size_t at = HEADER_END_3;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        Span array;
        if (!span_part(spz->file, at, spz->count * spz->widths[i], &array))
            return cut_short(spz);
        spz->arrays[i] = array.data;
        at += array.size;
    }
    spz->extensions = (Span){spz->file.data + at, spz->file.size - at};
    return true;
}

static bool unpack_array(Spz *spz, int array, Span packed) {
    Import *import = spz->import;
    size_t size = spz->count * spz->widths[array];
    uint8_t *bytes = import_alloc(import, size, 1);
    Decoding file = {.name = import->path, .format = "SPZ", .report = import->scene->report};
    spz->arrays[array] = bytes;
    errno = 0;
    if (bytes && zstd_unpack(&file, packed, bytes, size))
        return true;
    return errno == ENOMEM ? report_no_memory(file.report)
                           : fail(spz, "its Zstandard data is damaged; copy or export it again");
}

// A table has each stream's packed and unpacked sizes, and the streams follow it.
static bool unpack_arrays(Spz *spz) {
    const size_t entry_size = 16;
    int streams = spz->harmonic_count > 0 ? ARRAY_COUNT : HARMONICS;
    size_t table = span_number(spz->file, HEADER_TABLE, 4), at = table + streams * entry_size;
    if (at > spz->file.size)
        return cut_short(spz);
    if (table < HEADER_END_4 || spz->file.data[HEADER_STREAM_COUNT] != streams)
        return fail(spz, "the header does not fit the table of streams; is the file damaged?");
    spz->extensions = (Span){spz->file.data + HEADER_END_4, table - HEADER_END_4};
    Span packed[ARRAY_COUNT];
    double unpacked = 0;
    for (int i = 0; i < streams; at += packed[i++].size) {
        if (!span_part(spz->file, at, span_number(spz->file, table + i * entry_size, 8),
                       &packed[i]))
            return cut_short(spz);
        unpacked += (double)(spz->count * spz->widths[i]);
    }
    if (unpacked > most_expanded((double)spz->file.size, SPZ_ALLOWANCE))
        return fail(spz, "the splats unpack to too much; the limit is " EXPANSION_LIMIT,
                    SPZ_ALLOWANCE >> 20, MOST_EXPANSION);
    for (int i = 0; i < streams; i++)
        if (!unpack_array(spz, i, packed[i]))
            return false;
    return true;
}

// Axes.

// SPZ counts its 16 systems from 1: x is left or right, then up is y or z, either way.
static Transform upright_of(uint32_t system) {
    uint32_t bits = system - 1;
    Vec3 right = vec3(bits & 1 ? 1 : -1, 0, 0), up = vec3(0, bits & 2 ? 1 : -1, 0), zero = {0};
    return bits & 8 ? transform_from_axes(right, vec3(0, 0, bits & 4 ? 1 : -1), up, zero)
                    : transform_from_axes(right, up, vec3(0, 0, bits & 4 ? -1 : 1), zero);
}

// The axes are Irradia's own, unless an extension names others.
static Transform read_extensions(const Spz *spz) {
    const uint32_t orbit_limits = 0xadbe0002, coordinate_system = 0xadbe0003, system_count = 16;
    Transform upright = transform_identity();
    Span all = spz->file.data[HEADER_FLAGS] & FLAG_EXTENSIONS ? spz->extensions : (Span){0}, data;
    bool has_unknown = false;
    for (size_t at = 0; span_part(all, at + 8, span_number(all, at + 4, 4), &data);
         at += 8 + data.size) {
        uint32_t type = (uint32_t)span_number(all, at, 4),
                 system = (uint32_t)span_number(data, 0, 4);
        if (type == coordinate_system && system >= 1 && system <= system_count)
            upright = upright_of(system);
        else
            has_unknown |= type != orbit_limits;
    }
    if (has_unknown)
        warn(spz, "an extension that is not known is ignored");
    return upright;
}

// Decoding.

static Span element(const Spz *spz, int array, size_t splat) {
    return (Span){spz->arrays[array] + splat * spz->widths[array], spz->widths[array]};
}

static double coordinate(const Spz *spz, Span center, size_t axis) {
    const int32_t sign = 1 << 23;
    if (spz->version == 1)
        return half_to_float((uint16_t)span_number(center, 2 * axis, 2));
    return (((int32_t)span_number(center, 3 * axis, 3) ^ sign) - sign) * spz->step;
}

// Three components are stored: x, y and z, or from version 3 the smallest, the last of them lowest.
static Quaternion rotation_of(Span packed) {
    uint32_t bits = (uint32_t)span_number(packed, 0, 4),
             missing = packed.size == 3 ? 3 : bits >> 30;
    double q[4], rest = 1;
    for (uint32_t i = 4; i-- > 0;) {
        if (i == missing)
            continue;
        q[i] = packed.size == 3 ? packed.data[i] / 127.5 - 1
                                : (bits & 512 ? -M_SQRT1_2 : M_SQRT1_2) * (bits & 511) / 511;
        rest -= q[i] * q[i];
        bits >>= 10;
    }
    q[missing] = sqrt(fmax(rest, 0));
    return (Quaternion){q[0], q[1], q[2], q[3]};
}

static void decode(const Spz *spz, size_t number, SplatList *list) {
    const double color_scale = 0.15;
    Splat splat = {.rotation = rotation_of(element(spz, ROTATIONS, number)),
                   .opacity = spz->arrays[OPACITIES][number] / 255.0};
    for (size_t i = 0; i < 3; i++) {
        splat.center.axis[i] = coordinate(spz, element(spz, CENTERS, number), i);
        splat.scales.axis[i] = exp(element(spz, SCALES, number).data[i] / 16.0 - 10);
        splat.color.axis[i] =
            splat_color((element(spz, COLORS, number).data[i] / 255.0 - 0.5) / color_scale);
    }
    splat_list_add(list, &splat);
    for (size_t k = 0; k < 3 * list->harmonic_count; k++)
        splat_list_set_harmonic(list, number, k / 3, (int)(k % 3),
                                element(spz, HARMONICS, number).data[k] / 128.0 - 1);
}

bool spz_read(Import *import) {
    Spz spz = {import, {(const uint8_t *)import->bytes.data, import->bytes.size}};
    SplatList list = {0};
    bool ok = read_header(&spz) &&
              (spz.version < 4 || spz.count == 0 ? find_plain_arrays(&spz) : unpack_arrays(&spz)) &&
              splat_list_begin(&list, import, spz.count, spz.harmonic_count);
    for (size_t i = 0; ok && i < spz.count; i++)
        decode(&spz, i, &list);
    ok = ok && splat_list_finish(&list, read_extensions(&spz));
    splat_list_free(&list);
    return ok;
}
