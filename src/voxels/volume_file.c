#include "voxels/volume_file.h"

#include <string.h>

#include "base/limits.h"
#include "voxels/flames.h"
#include "voxels/nanovdb.h"
#include "voxels/openvdb/openvdb.h"
#include "voxels/strays.h"

bool is_volume_file(Bytes bytes) {
    return is_openvdb(bytes) || is_nanovdb(bytes);
}

static bool is_sound(const Transform *placement) {
    const double farthest = 1e30;
    bool is_near = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            is_near &= fabs(placement->m[row][column]) < farthest;
    return is_near && isnormal((float)transform_determinant(placement));
}

bool volume_list(VolumeFile *file) {
    if (!is_volume_file(file->bytes))
        return report_error(file->report, file->where,
                            "this is not an OpenVDB or NanoVDB file; export it again");
    if (!(is_openvdb(file->bytes) ? openvdb_list(file) : nanovdb_list(file)))
        return false;
    if (file->grids.count > MOST_GRIDS)
        return report_error(file->report, file->where, "the file has more than %d grids",
                            MOST_GRIDS);
    for (size_t i = 0; i < file->grids.count; i++) {
        const GridEntry *grid = &file->grids.items[i];
        if (grid_has_values(grid) && !is_sound(&grid->placement))
            return report_error(file->report, file->where,
                                "the voxels of the grid '%s' are flat, or too small or large; "
                                "check its transform",
                                grid->name);
    }
    return true;
}

static const char *obstacle_in(const GridEntry *grid) {
    return grid->kind == GRID_IN_FRUSTUM ? "has a frustum transform; resample it to a linear one"
           : grid->kind == GRID_OTHER
               ? "holds points, a mask or another type that is not read; convert it to floats"
               : NULL;
}

bool volume_read(const VolumeFile *file, size_t number, SparseGrid *grid) {
    const GridEntry *entry = &file->grids.items[number];
    *grid =
        (SparseGrid){file->report, file->where, entry->placement, entry->kind == GRID_DISTANCES};
    if (obstacle_in(entry))
        return report_error(file->report, file->where, "the grid '%s' %s", entry->name,
                            obstacle_in(entry));
    if (!grid_has_values(entry)) {
        grid->placement = transform_identity();
        return true;
    }
    return is_openvdb(file->bytes) ? openvdb_read(file, number, grid)
                                   : nanovdb_read(file, entry, grid);
}

bool grid_has_values(const GridEntry *grid) {
    return !obstacle_in(grid) && !box_is_empty(grid->bounds);
}

// By the names that Houdini, Blender, EmberGen and Maya give.
static int rank_of_heat_name(const char *name) {
    static const char *const names[] = {"heat", "temperature", "fire", "flames", "flame"};
    for (int i = 0; i < (int)COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return i + 1;
    return strcasestr(name, "temperature") != NULL;
}

static int heat_rank(const GridEntry *grid) {
    return rank_of_heat_name(grid->name);
}

bool is_name_of_flames(const char *name) {
    return rank_of_heat_name(name) > rank_of_heat_name("temperature");
}

static int density_rank(const GridEntry *grid) {
    if (!grid_has_values(grid))
        return 0;
    if (grid->kind == GRID_VECTOR)
        return 1;
    if (strcasecmp(grid->name, "density") == 0)
        return 6;
    if (strcasestr(grid->name, "density") || strcasestr(grid->name, "smoke"))
        return 5;
    // Beside a fire, a level set is most often what it burns on.
    return heat_rank(grid) > 0 ? 3 : grid->kind == GRID_DISTANCES ? 2 : 4;
}

// The first of the highest rank. NULL if that is 0.
static const GridEntry *best_by(const VolumeFile *file, int (*rank)(const GridEntry *)) {
    const GridEntry *best = NULL;
    for (size_t i = 0; i < file->grids.count; i++)
        if (rank(&file->grids.items[i]) > (best ? rank(best) : 0))
            best = &file->grids.items[i];
    return best;
}

const char *volume_guess_density(const VolumeFile *file) {
    const GridEntry *best = best_by(file, density_rank);
    if (best)
        return best->name;
    for (size_t i = 0; i < file->grids.count; i++) {
        const GridEntry *grid = &file->grids.items[i];
        if (!obstacle_in(grid)) // A simulation's first frames may be empty.
            return grid->name;
    }
    if (file->grids.count == 0)
        report_set_error(file->report, file->where, "the file has no grids; export it again");
    else
        report_set_error(file->report, file->where, "the grid '%s' %s", file->grids.items->name,
                         obstacle_in(file->grids.items));
    return NULL;
}

// Smoke has a temperature too, so an empty grid of flames says that nothing burns.
const char *volume_guess_temperature(const VolumeFile *file) {
    const GridEntry *best = best_by(file, heat_rank);
    return best && grid_has_values(best) && best->kind == GRID_SCALAR ? best->name : NULL;
}

bool volume_find_fire(const VolumeFile *file, const char *name, bool *burns) {
    bool ok = true;
    *burns = is_name_of_flames(name);
    for (size_t i = 0; ok && !*burns && i < file->grids.count; i++) {
        if (strcmp(file->grids.items[i].name, name) != 0)
            continue;
        SparseGrid grid;
        if ((ok = volume_read(file, i, &grid))) {
            sparse_trim_strays(&grid, STRAY_HEAT);
            *burns =
                heat_is_in_kelvin(grid.peak, false) ? grid.peak >= COOLEST_FLAME : grid.peak > 0;
        }
        sparse_free(&grid);
    }
    return ok;
}

bool volume_check_name(const VolumeFile *file, const char *name) {
    char names[400] = "";
    for (size_t i = 0; i < file->grids.count; i++) {
        if (strcmp(file->grids.items[i].name, name) == 0)
            return true;
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s'%.64s'", i ? ", " : "",
                 file->grids.items[i].name);
    }
    return report_error(file->report, file->where, "there is no grid '%s'; the file has %s", name,
                        names[0] ? names : "none");
}
