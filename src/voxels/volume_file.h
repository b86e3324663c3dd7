// Files of named, sparse grids: OpenVDB's .vdb and NanoVDB's .nvdb.
#pragma once

#include "base/file.h"
#include "voxels/openvdb/records.h"
#include "voxels/sparse.h"

typedef struct {
    char name[GRID_NAME_SIZE];
    GridKind kind;
    Transform placement;
    Box bounds;           // Of its active voxels, in its own coordinates. It may be empty.
    size_t start, size;   // In a NanoVDB file: where its bytes are,
    size_t unpacked_size; // how many they come to,
    int codec;            // and how they are packed.
} GridEntry;

typedef struct {
    Bytes bytes; // They stay the caller's.
    Location where;
    Report *report;
    LIST(GridEntry) grids;
} VolumeFile;

// By its first bytes.
bool is_volume_file(Bytes bytes);

// Lists the grids of a file whose other members are set. False after a report. The list is the
// caller's to free, even then.
bool volume_list(VolumeFile *file);

// Fills an empty grid. Vectors give their lengths. False after a report.
bool volume_read(const VolumeFile *file, size_t number, SparseGrid *grid);

// Whether it has numbers, or vectors, in any voxel.
bool grid_has_values(const GridEntry *grid);

// The name of the grid that is most likely meant as the smoke. NULL after a report.
const char *volume_guess_density(const VolumeFile *file);
// The same for the heat of a fire. NULL, with no report, where there is none.
const char *volume_guess_temperature(const VolumeFile *file);

// Whether the name is one for flames, and not for a temperature that smoke has too.
bool is_name_of_flames(const char *name);

// Whether the grids of heat with that name hold a fire, in the units that they seem to have. It
// reads them. False after a report.
bool volume_find_fire(const VolumeFile *file, const char *name, bool *burns);

// Whether any grid has the name. If not, it reports those that there are.
bool volume_check_name(const VolumeFile *file, const char *name);
