// What a scene keeps of each file that it has read: enough to pose it again, to switch its variant,
// and to take its names off the scene's lists when another reading replaces it.
#pragma once

#include "formats/formats.h"
#include "formats/import.h"

enum { OFFERED_CHOICE_COUNT = 2, CHOICE_COUNT = 3 };

// The import settings that only count when a file is read. A file must offer the first ones.
extern const char *const import_choices[CHOICE_COUNT];

#define IGNORED_CHOICE                                                                             \
    "'%s' is ignored; it applies to a model that offers the choice, or to the 'file' shape that "  \
    "places one"

typedef struct Reading {
    struct Reading *next; // An earlier one.
    const char *path;
    bool is_placed;   // By `file` shapes, and not loaded whole.
    Object *contents; // Theirs. NULL if the file failed.
    bool is_on_stage; // They are not inside another placed file.
    bool z_is_up;
    const char *choices[CHOICE_COUNT];

    Animated animated;
    Bytes file;  // Kept for it.
    double time; // Of its pose, as reading_time_for gives it; infinity after a failure.

    const char *posed_variant; // Interned. For a file whose variants are poses.
    struct Variants *variants; // NULL for all but glTF.
    size_t variant;            // That its first `file` shape wants.
    bool has_mixed_variants;   // Its other shapes want others.

    bool is_shown; // Set by the first of its shapes, in a pass over them all.

    TextList animation_names, variant_names;
    ObjectList materials; // That a placed file added to the scene's section, and takes with it.

    // What it may refer to later. These stay while the scene uses any shape, light or camera among
    // them. A file with animations or variants keeps all that it made.
    ObjectList kept_objects;
    ArrayDataList kept_arrays;
    bool is_kept;   // In the collection that is under way.
    bool is_unused; // All but its path, choices and materials has been freed.
} Reading;

// How long the scene's lists were before a reader started.
typedef struct {
    size_t objects, shared_arrays, materials, file_shapes;
} SceneCounts;

SceneCounts scene_counts(const Scene *scene);

// Due after a reader's work, even if that failed. It takes over `file`, and what the import has
// for later. NULL after a report.
Reading *reading_add(Loader *loader, Import *import, Bytes file, SceneCounts before);

// The file that was last loaded whole, or NULL.
Reading *readings_latest(const Loader *loader);

// Forgets the files that nothing shows any more, and takes their materials off the scene's list.
bool readings_retire_unused(Loader *loader);

// ---- Poses and variants (posing.c) ----

// The time of a `file` shape, or else the scene's. NaN where neither has one.
double reading_time_for(const Object *options);

// The length of the longest animation that poses a file, or 0.
double readings_seconds(const Loader *loader);

// Turns a placed file's contents upright for a host with that axis up.
bool reading_turn_upright(const Reading *reading, bool host_z_is_up);

// Poses the placed files, and turns them upright. A shape that shared its contents with another,
// and now has a different time, loses them.
bool readings_pose_placed(Loader *loader, bool z_is_up);

// Shows the scene's variant in the file that was last loaded whole, and in each `file` shape its
// own.
bool readings_show_variants(Loader *loader);
