// What a scene keeps of each file that it has read: enough to pose it again, to switch its variant,
// and to take its names off the scene's lists when another reading replaces it.
#pragma once

#include "formats/import.h"

enum { CHOICE_COUNT = 2 };

// The import settings that only count when a file is read.
extern const char *const import_choices[CHOICE_COUNT];

#define IGNORED_CHOICE                                                                             \
    "'%s' is ignored; it applies to a glTF file, or to the 'file' shape that places one"

typedef struct Reading {
    struct Reading *next; // An earlier one.
    const char *path;
    bool is_placed;   // By `file` shapes, and not loaded whole.
    Object *contents; // Theirs. NULL if the file failed.
    bool is_on_stage; // They are not inside another placed file.
    bool z_is_up;
    const char *choices[CHOICE_COUNT];

    struct Gltf *animated; // NULL for a file that holds still.
    Bytes file;            // Kept for it.
    double time;           // Of its pose, as reading_time_for gives it; infinity after a failure.

    struct Variants *variants; // NULL for all but glTF.
    size_t variant;            // That its first `file` shape wants.
    bool has_mixed_variants;   // Its other shapes want others.

    struct {
        size_t materials, file_shapes, animations, variants;
    } first;
    LIST(const void *) listed; // What it added to those four lists of the scene.
    bool is_in_use;
} Reading;

// Go around a reader's work, and the second is due even if that fails. It takes over `file`.
Reading *reading_begin(Scene *scene, bool is_placed);
bool reading_end(Reading *reading, const Import *import, Bytes file);

// The time of a `file` shape, or else the scene's. NaN where neither has one.
double reading_time_for(const Object *options);

// The length of the longest animation that poses a file, or 0.
double readings_seconds(const Scene *scene);

// Turns a placed file's contents upright for a host with that axis up.
bool reading_stand(const Reading *reading, bool host_z_is_up);

// Poses and stands the files that have been placed. A shape that shared its contents with another,
// and now has a different time, loses them.
bool readings_pose_placed(Scene *scene, bool z_is_up);

// Shows the scene's variant in the file that was last loaded whole, and in each `file` shape its
// own.
bool readings_show_variants(Scene *scene);

// Forgets the placed files that no shape shows any more.
bool readings_retire_unused(Scene *scene);
