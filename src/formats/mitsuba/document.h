// What a Mitsuba file says, between the reader's two passes.
//
// The first pass (parser.c) makes one tree of the file and all that it includes. The second
// (mitsuba.c) turns that into the scene's objects, and builds each plugin when something needs it.
// Failures are reported and give some harmless value, so a run of calls is checked once, at its
// end.
#pragma once

#include "formats/import.h"

typedef enum {
    // Plugins: objects of a type, which hold properties and other plugins.
    TAG_SCENE,
    TAG_SHAPE,
    TAG_BSDF,
    TAG_TEXTURE, // And <spectrum> with a type.
    TAG_EMITTER,
    TAG_SENSOR,
    TAG_FILM,
    TAG_RFILTER,
    TAG_SAMPLER,
    TAG_INTEGRATOR,
    TAG_MEDIUM,
    TAG_PHASE,
    TAG_VOLUME,
    TAG_SUBSURFACE,
    // Properties.
    TAG_REF,
    TAG_BOOLEAN,
    TAG_STRING,
    TAG_INTEGER,
    TAG_FLOAT,
    TAG_POINT,
    TAG_VECTOR,
    TAG_RGB,
    TAG_SRGB,
    TAG_SPECTRUM,
    TAG_BLACKBODY,
    TAG_ANIMATION,
    TAG_TRANSFORM,
    // The steps of a transform.
    TAG_TRANSLATE,
    TAG_ROTATE,
    TAG_SCALE,
    TAG_MATRIX,
    TAG_LOOKAT,
    // Instructions to the parser.
    TAG_DEFAULT,
    TAG_INCLUDE,
    TAG_ALIAS,
    TAG_PATH,
    TAG_COUNT
} Tag;

extern const char *const mitsuba_tag_names[TAG_COUNT];

static inline bool tag_is_plugin(Tag tag) {
    return tag < TAG_REF;
}

// A colour or number that may vary.
typedef struct {
    Vec3 value;       // For a texture, a typical one.
    Object *texture;  // NULL for a constant.
    Object *spectrum; // The curve of a constant, if it has one.
} Input;

typedef struct {
    Transform transform;
    double look_distance; // From the origin of its <lookat> to the target. 0 if it has none.
} Pose;

typedef struct Mitsuba Mitsuba;

typedef struct Element {
    Mitsuba *mitsuba;
    Location at;
    Tag tag;
    bool is_legacy; // Its file's version is below 2.
    bool is_used, is_being_built, is_built;
    const char *given_name; // The `name` attribute, or "".
    const char *name;       // The same in snake case.
    const char *id;         // A plugin's, which may be NULL, or the one that a <ref> names.
    const char *type;       // A plugin's.
    const char *text;       // Of a <string>, or the file of a <spectrum>.
    const double *numbers;  // A <spectrum> has one, a colour, or pairs.
    size_t count;
    Pose *pose;             // Of a <transform> or <animation>.
    struct Element *target; // Of a <ref>.
    struct Element *first, *last, *next;
    size_t child_count;

    Input input;    // What a texture or spectrum has become,
    Object *object; // and a shape or medium.
} Element;

struct Mitsuba {
    Import *import;
    Scene *scene;
    Report *report;
    Element *root;
    Map ids;                 // To elements.
    TextList folders;        // Of <path>, each with its last slash.
    bool has_outside_folder; // One that is not among them, as it may not be read.

    Map materials, meshes;               // From all that decides one to the result.
    Map files;                           // From an interned path to its Bytes.
    Map grids, spectrum_files;           // From one to what has been made of it.
    double packed_bytes, unpacked_bytes; // Of serialized meshes and curves.
    Object *vacuum;
    const Element *color_texture; // One that shows the colours of meshes, if any does.
    bool has_mesh_colors, has_environment, ignores_media;
    int nesting; // Of the plugins being built.
};

#define element_error(element, ...)                                                                \
    report_error((element)->mitsuba->report, (element)->at, __VA_ARGS__)
#define element_warning(element, ...)                                                              \
    report_warning((element)->mitsuba->report, (element)->at, __VA_ARGS__)

// The first pass. After it, every <ref> has its target.
bool mitsuba_parse(Mitsuba *mitsuba);

// ---- Files (files.c) ----

// A name is looked for in the folders of <path>, the last first, then beside the main file, and
// then beside the file that has the element. This gives the one to take it as being beside.
const char *mitsuba_base_of(const Element *element, const char *name);

// The path of a file that the scene cannot do without. NULL after an error.
const char *mitsuba_require_file(const Element *element, const char *name);

// Whether the reader may look at what is there.
bool mitsuba_may_read(const Mitsuba *mitsuba, const char *path);

// Reads a file once, however many elements name it, and keeps it until the scene has been read.
// NULL after an error.
const Bytes *mitsuba_keep_file(Mitsuba *mitsuba, const char *path);
