// A glTF file's JSON, and checked access to it.
//
// A getter takes the object that owns a property, which may be NULL. Where the property is absent
// it gives the fallback. Where it is wrong it reports that and gives the fallback too, so a run of
// getters can be checked once, with gltf_ok.
#pragma once

#include <jansson.h>

#include "formats/gltf/variants.h"
#include "formats/import.h"

typedef struct Wire Wire;

typedef struct Gltf {
    Import *import; // NULL once the file has been read.
    const char *path;
    Scene *scene;
    json_t *root;
    Bytes binary;       // The second chunk of a .glb.
    size_t bytes_held;  // Read or unpacked so far. A count with no data of its own may not pass it.
    Variants *variants; // The import's. NULL once the file has been read.
    json_t *shown_scene; // The item of "scenes" that is shown, or NULL.
    Box bounds;          // Around the meshes that have been placed.

    Arena arena;                   // For what the scene does not keep.
    Map memos;                     // See gltf_memo.
    Map parts;                     // Primitives that have been read, by their accessors.
    LIST(uint32_t) vertex_numbers; // All zero between primitives.
    Wire *wires;                   // Points and lines that wait for their thickness.

    json_t *animation;       // The one that a time would play, or NULL.
    bool is_animation_named; // It was asked for by name, so it plays even with no time.
    double seconds;          // Of its last key, or 0 at rest.
    Arena scratch;           // See gltf_scratch.
    bool is_posed;           // False before the first pose, and after one that failed.
    bool has_moved;          // In this pose: anything but a camera.
} Gltf;

// Splits a .glb into its chunks, parses the JSON, and checks the version and required extensions.
bool gltf_open(Gltf *gltf);
bool gltf_warn_of_ignored_extensions(Gltf *gltf);

static inline bool gltf_ok(const Gltf *gltf) {
    return report_ok(gltf->scene->report);
}

// An error that starts with the path to `where`, such as "meshes[2].primitives[0]". Unless it
// gives advice after a semicolon, it says to export the model again.
void gltf_set_error(Gltf *gltf, const json_t *where, const char *format, ...) PRINTF_LIKE(3);
#define gltf_error(...) (gltf_set_error(__VA_ARGS__), report_false())
#define gltf_warning(gltf, ...)                                                                    \
    report_warning((gltf)->scene->report, (gltf)->scene->at, __VA_ARGS__)

// Zeroed memory that lasts as long as the document, or else until the next pose has been taken.
// Both report when memory is out.
void *gltf_alloc(Gltf *gltf, size_t count, size_t item_size);
void *gltf_scratch(Gltf *gltf, size_t count, size_t item_size);

// Sets numbers that depend on the pose, unless the user has set them since the file was read.
bool gltf_drive(Gltf *gltf, Object *object, const char *name, const double *values, size_t count);

// What has been worked out about an item of the document: zeroed at first, and the same memory from
// then on. NULL for a NULL item, and when memory is out.
void *gltf_memo(Gltf *gltf, const json_t *item, size_t size);

// NULL where the property is absent or null.
json_t *gltf_get(const json_t *owner, const char *key);
// Reports a property that is absent.
bool gltf_require(Gltf *gltf, const json_t *owner, const char *key);

json_t *gltf_object(Gltf *gltf, const json_t *owner, const char *key);
json_t *gltf_extension(Gltf *gltf, const json_t *owner, const char *name);
json_t *gltf_array(Gltf *gltf, const json_t *owner, const char *key);
// An array whose every item is an object.
json_t *gltf_objects(Gltf *gltf, const json_t *owner, const char *key);
const char *gltf_text(Gltf *gltf, const json_t *owner, const char *key, const char *fallback);
bool gltf_flag(Gltf *gltf, const json_t *owner, const char *key, bool fallback);
double gltf_number(Gltf *gltf, const json_t *owner, const char *key, double fallback);
// A whole number from 0, small enough that the sum of a few can't overflow.
size_t gltf_size(Gltf *gltf, const json_t *owner, const char *key, size_t fallback);
// Leaves `values` alone, and is false, unless the property is an array of `count` numbers.
bool gltf_numbers(Gltf *gltf, const json_t *owner, const char *key, double *values, size_t count);
// The position of the property's text among `words`, which end in NULL. The first is the fallback.
int gltf_word(Gltf *gltf, const json_t *owner, const char *key, const char *const *words);

// The item of `list` that `index` numbers. `index` is the owner's property `key`, or part of it.
json_t *gltf_pick(Gltf *gltf, const json_t *owner, const char *key, const json_t *index,
                  const json_t *list);
// The same for a property that numbers an item of a top-level list, such as "meshes".
json_t *gltf_link(Gltf *gltf, const json_t *owner, const char *key, const char *list);
// And for one that must be there.
json_t *gltf_required_link(Gltf *gltf, const json_t *owner, const char *key, const char *list);
