// What every reader shares. A reader turns one file's bytes into shapes, materials and lights, and
// leaves it to its caller to place them: in the world, or inside a `file` shape.
#pragma once

#include "base/pool.h"
#include "formats/animated.h"
#include "formats/word.h"
#include "scene/scene.h"

typedef struct Import {
    Scene *scene;
    Pool *pool;
    const char *path;      // Lives as long as the scene, so locations can point to it.
    Bytes bytes;           // Ends in a NUL. A reader may write to it.
    const Object *options; // The scene's `import` settings, or the `file` shape.
    double time;           // Into the animation. NaN for none.
    bool is_whole_scene;   // Only then may the reader set the scene's cameras and settings.
    Map *folders;          // The names in the folders that companions.c has listed so far.

    ObjectList shapes, lights; // What the reader found. A shape's name is its `name` field.
    bool z_is_up;
    TextList animation_names, variant_names; // That the file offers. They are interned.
    Animated animated;                       // Its document may point into `bytes`.
    struct Variants *variants;               // Of any glTF file, even if it has none.

    Map replacements;                // The `file` shape's materials, by name.
    Object *default_materials[2][2]; // Made on demand: by vertex colours, and then by vertex alpha.
    Arena arena;                     // For import_alloc and import_text.
} Import;

// Frees the import's lists and its arena.
void import_free(Import *import);

// Zeroed memory and copies of text, which last until the file has been read. NULL after a report.
void *import_alloc(Import *import, size_t count, size_t item_size);
char *import_text(Import *import, const char *text, size_t length);

// Returns false after a report. Readers keep `scene->at` at the line that they are reading.
typedef bool Reader(Import *import);

// Without its dot, or any ".gz" after it.
Word import_extension(const char *path);

// Moves past a byte-order mark, and refuses UTF-16 and what failed downloads leave behind. This
// has been done to `import->bytes`, unless the format's row in formats.c says that it is raw.
bool import_check_text(Import *import, const char *path, Bytes *bytes);

// Replaces the reader's error, which may quote the text, for a file in which it found nothing of
// its format: that could be any of the user's files. It is false.
bool import_refuse_unrecognised(Import *import, const char *format);

// Both are false for a NULL object. `name` is copied, and may be NULL.
bool import_shape(Import *import, Object *shape, const char *name);
bool import_light(Import *import, Object *light, const char *name);

// Puts those shapes and lights in the world, for a file that is loaded whole.
bool import_list_found(const Import *import);

// Lists a camera. The scene's first is its default, and shapes the picture by `aspect`, its width
// over its height, unless that is 0.
bool import_camera(Import *import, Object *camera, double aspect, const char *name);

// Lists a material in the scene under its name in the file, and returns the one that the file's
// shapes should use: itself, or the user's replacement. NULL after a failure.
Object *import_material(Import *import, Object *material, const char *name);

// The material of shapes that have none in their file. With `vertex_colors` it shows those.
Object *import_default_material(Import *import, bool vertex_colors);

// A new material like that one, and not yet listed.
Object *import_make_default_material(Scene *scene, bool vertex_colors);

// Gives the material the `alphas` of the mesh that it is on.
void import_use_vertex_alpha(Object *material);

// The only shape in the list, or a new group of them all. NULL after a report.
Object *import_gather(Import *import, const ObjectList *shapes);

// import_shape for a `mesh` or `spheres`, which gets `material`, or the default one for NULL.
bool import_bare_shape(Import *import, Object *shape, Object *material, const char *name);

// The `up` to give a camera with this pose: `vertical` if it is level, which gives the same picture
// and keeps the horizon level when the user moves it, and else its own y.
Vec3 import_camera_up(const Transform *pose, Vec3 vertical);

// The path of a texture or other companion that the file names, as people's exporters write them:
// with backslashes, in the wrong letter case, or under a folder from another machine. Where there
// is no such file inside the boundary (see boundary.h) this gives a warning that names it, and
// NULL. One that may not be read is an error.
const char *import_find_file(Import *import, const char *beside, const char *name);
// The same with no warning, for a reader that has another file to try.
const char *import_probe_file(Import *import, const char *beside, const char *name);
// As import_find_file for a texture, which is also left out if its format is not supported.
const char *import_find_texture(Import *import, const char *beside, const char *name);
// The same for a file whose absence is an error, which the caller reports. One that is outside the
// boundary is reported here.
const char *import_require_file(Import *import, const char *beside, const char *name);
// As that, with a warning if it takes one from another folder.
const char *import_locate_file(Import *import, const char *beside, const char *name);

// Counts a companion among the scene's inputs without reading it, or minding its absence. A reader
// calls it for every file that is named, used or not, so that no output replaces one.
bool import_note_file(Import *import, const char *beside, const char *name);

// False, after a warning, for a picture in a format that is not supported, so that the reader can
// fall back on the material's own colour. The picture is at `path`, or else is `embedded`.
bool import_can_show(Import *import, const char *path, Bytes embedded);
