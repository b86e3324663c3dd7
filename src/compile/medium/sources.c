#include "compile/medium/sources.h"

#include "compile/cache.h"
#include "scene/medium_types.h"
#include "scene/scene.h"
#include "voxels/dense.h"
#include "voxels/flames.h"
#include "voxels/strays.h"
#include "voxels/volume_file.h"

// The parameters that give each field. Its own file, if it has none, is the one at "path".
static const struct {
    const char *array, *grid, *path;
} names[FIELD_COUNT] = {
    {"voxels", "density_grid", "path"},
    {"temperatures", "temperature_grid", "temperature_path"},
    {"emissions", "emission_grid", NULL},
};

bool medium_has_field(const Object *medium, Field field) {
    return field == FIELD_DENSITY || object_has(medium, names[field].array) ||
           object_has(medium, names[field].grid) ||
           (names[field].path && object_has(medium, names[field].path));
}

bool medium_may_glow(const Object *medium) {
    return object_has(medium, "emission") || object_has(medium, "temperature") ||
           (object_type_number(medium) == MEDIUM_GRID &&
            (medium_has_field(medium, FIELD_TEMPERATURE) ||
             medium_has_field(medium, FIELD_EMISSION)));
}

bool medium_has_automatic_strength(const Object *medium) {
    return object_has(medium, "emission_strength") ? object_word(medium, "emission_strength") == 0
                                                   : !object_has(medium, "emission");
}

// The parameter whose `auto` goes by the field's values, or NULL.
static const char *automatic_scale(const Object *medium, Field field) {
    const char *own = field == FIELD_DENSITY       ? "density"
                      : field == FIELD_TEMPERATURE ? "temperature_scale"
                                                   : NULL;
    if (own && object_word(medium, own) == 0)
        return own;
    bool gives_light = field != FIELD_DENSITY ||
                       (medium_may_glow(medium) && !medium_has_field(medium, FIELD_TEMPERATURE) &&
                        !medium_has_field(medium, FIELD_EMISSION));
    return gives_light && medium_has_automatic_strength(medium) ? "emission_strength" : NULL;
}

static const char *path_of(const Object *medium, Field field) {
    const char *own = names[field].path ? object_text(medium, names[field].path) : NULL;
    return own ? own : object_text(medium, "path");
}

Digest sources_digest(const Object *medium) {
    Digest key = digest_number(digest_text(0, "voxels"), (uint64_t)object_word(medium, "edge"));
    Vec3 resolution = object_vec3(medium, "resolution");
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const char *path = path_of(medium, field), *grid = object_text(medium, names[field].grid);
        key = digest_number(key, medium_has_field(medium, field));
        key = digest_number(key, medium_has_field(medium, field) && automatic_scale(medium, field));
        if (object_has(medium, names[field].array))
            key = digest_number(digest_of(key, resolution),
                                object_array(medium, names[field].array).revision);
        else if (path)
            key = digest_number(digest_text(grid ? digest_text(key, grid) : key, path),
                                confined_stamp(medium->scene->confinement, path));
    }
    return key;
}

typedef struct {
    const Object *medium;
    Report *report;
    const char *path; // Of the file that is open.
    VolumeFile file;
    LIST(SparseGrid) parts[FIELD_COUNT]; // Grids that share a name add up.
    bool has_dense, has_sparse, has_flames;
} Reading;

static void close_file(Reading *reading) {
    free(reading->file.bytes.data);
    list_free(&reading->file.grids);
    reading->file = (VolumeFile){0};
}

static bool open_file(Reading *reading, const char *path) {
    Scene *scene = reading->medium->scene;
    if (reading->path == path)
        return true;
    close_file(reading);
    reading->path = path;
    reading->file = (VolumeFile){.where = {path}, .report = scene->report};
    scene->at = reading->medium->location;
    return scene_read_file(scene, path, &reading->file.bytes) &&
           (!is_volume_file(reading->file.bytes) || volume_list(&reading->file));
}

// NULL after a report.
static SparseGrid *add_part(Reading *reading, Field field, Location where) {
    if (list_push(&reading->parts[field], (SparseGrid){reading->report, where}))
        return &reading->parts[field].items[reading->parts[field].count - 1];
    report_set_no_memory(reading->report);
    return NULL;
}

static bool holds_edge(const Object *medium) {
    return object_word(medium, "edge") == 0;
}

static bool read_array(Reading *reading, Field field) {
    const Object *medium = reading->medium;
    Array array = object_array(medium, names[field].array);
    Vec3 resolution = object_vec3(medium, "resolution");
    int size[3];
    for (int i = 0; i < 3; i++)
        if ((size[i] = (int)resolution.axis[i]) != resolution.axis[i])
            return report_error(reading->report, medium->location,
                                "'resolution' must be whole numbers");
    if ((double)array.count != resolution.x * resolution.y * resolution.z)
        return report_error(reading->report, medium->location,
                            "there are %zu %s for a 'resolution' of %d x %d x %d", array.count,
                            names[field].array, size[0], size[1], size[2]);
    reading->has_dense = true;
    SparseGrid *part = add_part(reading, field, medium->location);
    return part && dense_from_array(array.data, size, holds_edge(medium), part);
}

// Solvers leave values just below 0, which are not worth a word.
static void warn_of_flaws(const SparseGrid *grid, const char *name) {
    const double negligible = 0.01;
    if (grid->had_nan)
        report_warning(grid->report, grid->where,
                       "the grid '%s' has values that are not finite, which count as 0", name);
    if (-grid->lowest > negligible * grid->peak)
        report_warning(grid->report, grid->where,
                       "the grid '%s' has values down to %.3g, and those below 0 count as 0", name,
                       grid->lowest);
}

static bool read_named_grids(Reading *reading, Field field) {
    const VolumeFile *file = &reading->file;
    const char *name = object_text(reading->medium, names[field].grid);
    if (!name && field == FIELD_TEMPERATURE)
        name = volume_guess_temperature(file);
    if (name ? !volume_check_name(file, name) : !(name = volume_guess_density(file)))
        return false;
    reading->has_sparse = true;
    reading->has_flames |= field == FIELD_TEMPERATURE && is_name_of_flames(name);
    for (size_t i = 0; i < file->grids.count; i++) {
        if (strcmp(file->grids.items[i].name, name) != 0)
            continue;
        SparseGrid *part = add_part(reading, field, file->where);
        if (!part || !volume_read(file, i, part))
            return false;
        warn_of_flaws(part, name);
    }
    return report_ok(reading->report);
}

static bool read_field(Reading *reading, Field field) {
    const Object *medium = reading->medium;
    const char *path = path_of(medium, field);
    if (object_has(medium, names[field].array))
        return read_array(reading, field);
    if (!path)
        return report_error(reading->report, medium->location, "the grid needs a 'path' or '%s'",
                            names[field].array);
    if (!open_file(reading, path))
        return false;
    if (is_volume_file(reading->file.bytes))
        return read_named_grids(reading, field);
    reading->has_dense = true;
    SparseGrid *part = add_part(reading, field, reading->file.where);
    return part && dense_from_file(reading->file.bytes, holds_edge(medium), part) &&
           (!object_has(medium, names[field].grid) ||
            report_error(reading->report, medium->location,
                         "'%s' names a grid, but only .vdb and .nvdb files have names; unset it",
                         names[field].grid));
}

// An automatic scale must not go by strays, and at the scale of the rest they would be too dense
// to trace, or outshine it.
static void trim_strays(Reading *reading, Field field) {
    static const char *const nouns[FIELD_COUNT] = {"densities", "temperatures", "emissions"};
    const double ratio = field == FIELD_TEMPERATURE ? STRAY_HEAT : 4;
    for (size_t i = 0; i < reading->parts[field].count; i++) {
        const char *scale = automatic_scale(reading->medium, field);
        SparseGrid *part = &reading->parts[field].items[i];
        double peak = part->peak;
        if (scale && sparse_trim_strays(part, ratio))
            report_warning(part->report, part->where,
                           "a few stray %s of up to %.4g count as %.4g, the highest of the rest, "
                           "since '%s' is auto; give it a number to keep them",
                           nouns[field], peak, part->peak, scale);
    }
}

// Of the grid with the smallest voxels. Where several nearly tie, the first wins.
static Transform finest_placement(const Reading *reading) {
    const SparseGrid *finest = reading->parts[FIELD_DENSITY].items;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        for (size_t i = 0; i < reading->parts[field].count; i++) {
            const SparseGrid *part = &reading->parts[field].items[i];
            if (part->leaves.count > 0 &&
                (finest->leaves.count == 0 ||
                 fabs(transform_determinant(&part->placement)) <
                     0.9 * fabs(transform_determinant(&finest->placement))))
                finest = part;
        }
    }
    return finest->placement;
}

static bool line_up(Reading *reading, VoxelSources *sources) {
    Transform placement = finest_placement(reading);
    sources->is_level_set = reading->parts[FIELD_DENSITY].items->is_level_set;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        SparseGrid *parts = reading->parts[field].items, *grid = &sources->grids[field];
        size_t count = reading->parts[field].count;
        if (count == 1 && transform_equal(&parts->placement, &placement)) {
            *grid = *parts;
            reading->parts[field].count = 0;
        } else if (count > 0) {
            *grid = (SparseGrid){reading->report, parts->where, placement};
            if (!sparse_resample(grid, parts, count))
                return false;
        }
    }
    return true;
}

bool sources_read(const Object *medium, VoxelSources *sources) {
    Reading reading = {medium, medium->scene->report};
    *sources = (VoxelSources){0};
    bool ok = true;
    for (Field field = 0; ok && field < FIELD_COUNT; field++)
        ok =
            !(sources->has[field] = medium_has_field(medium, field)) || read_field(&reading, field);
    close_file(&reading);
    if (ok && reading.has_dense && reading.has_sparse)
        ok = report_error(reading.report, medium->location,
                          "a grid's voxels must all come from .vdb and .nvdb files, or none may");
    sources->is_dense = reading.has_dense;
    sources->has_flames = reading.has_flames;
    for (Field field = 0; ok && field < FIELD_COUNT; field++)
        trim_strays(&reading, field);
    ok = ok && line_up(&reading, sources);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        for (size_t i = 0; i < reading.parts[field].count; i++)
            sparse_free(&reading.parts[field].items[i]);
        list_free(&reading.parts[field]);
    }
    return ok;
}

void sources_free(VoxelSources *sources) {
    for (Field field = 0; field < FIELD_COUNT; field++)
        sparse_free(&sources->grids[field]);
}
