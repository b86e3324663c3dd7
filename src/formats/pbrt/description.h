// What a pbrt file says, between the reader's two passes.
//
// The first pass (directives.c) only records statements, because a file may use a material, texture
// or object before it defines it. The second (pbrt.c) turns them into the scene's objects, and
// builds each definition when something first needs it.
#pragma once

#include "formats/import.h"
#include "formats/pbrt/statement.h"

// A material's or texture's input: the texture if there is one, else the constant.
typedef struct Measured Measured;

typedef struct {
    Vec3 value;
    Object *texture;
    const Measured *measured; // The spectrum of a constant, up to a factor, if it has its own.
} Input;

typedef struct Placement Placement;
typedef struct CurveBatch CurveBatch;

// Shapes and instances, in the file's order.
typedef struct {
    Placement *first, *last;
} Placements;

// A material, texture, medium, area light or object.
struct Definition {
    const char *name;           // NULL where it has none.
    const Statement *statement; // NULL while it has only been referred to.
    Placements members;         // An object's.
    bool is_built, is_being_built;
    Input value; // Of a texture, or an area light's radiance.
    Object *group, *medium;
};

struct Placement {
    Statement statement;
    Placement *next;
    Definition *object; // What an ObjectInstance repeats. NULL for a Shape.
    Definition *material;
    Definition *area_light;       // May be NULL.
    Definition *inside, *outside; // Its media. NULL for none.
    bool is_reversed;
    CurveBatch *curves; // Of a "curve", with all the later ones that are like it.
};

struct Pbrt {
    Import *import;
    Scene *scene;
    Report *report;
    Arena arena; // Owns the statements and definitions.

    const Statement *camera, *film, *filter, *sampler, *integrator; // Never NULL.
    Definition *camera_medium;                                      // NULL for none.
    double look_distance; // From the camera to the point of its LookAt. 0 if it has none.
    double transform_times[2];
    Placements world;
    LIST(const Statement *) lights;
    Map textures[TEXTURE_CLASSES], materials, media, objects; // From a name to its Definition.
    CurveBatch *batches;
    Map batch_of_key;
    bool is_v3;

    double shutter[2];
    double film_gain; // The film's sensitivity, which the lights carry so that floats match pbrt's.
    Map variants;     // From what a shape asks of its material to the result.
    Map spectrum_files, spectra, image_files;
    Object *sky, *vacuum;
    double generated_triangles;
    int nesting; // Of the definitions being built.
};

// The first pass, over the file and all that it includes.
bool pbrt_parse(Pbrt *pbrt);

// Zeroed memory that lasts until the file is read. Reports when memory is out.
void *pbrt_alloc(Pbrt *pbrt, size_t count, size_t item_size);
const char *pbrt_keep_text(Pbrt *pbrt, Token token);

// What the name means now. If nothing, an empty definition that a later one will fill.
Definition *pbrt_refer(Pbrt *pbrt, Map *names, const char *name);

// Brackets the building of a definition. Entering fails where `user` names one that is not defined,
// or that is made from itself.
bool pbrt_enter(const Statement *user, Definition *definition, const char *what);
void pbrt_leave(Pbrt *pbrt, Definition *definition);

// The path of a file that the scene cannot do without, or NULL after an error. As in pbrt, names
// are relative to the main file even inside an included one.
const char *pbrt_require_file(Pbrt *pbrt, Location at, const char *name);
// The same for an image: one that is missing is a warning, and gives NULL.
const char *pbrt_find_image(const Statement *statement, const char *name);

// Reads a text file. The caller frees `file->data`, whatever the result.
bool pbrt_open(Pbrt *pbrt, const char *path, Bytes *file, Tokens *tokens);

// The statement's transform when the shutter opens (0) or closes (1).
Transform pbrt_transform_at_shutter(const Statement *statement, int moment);
