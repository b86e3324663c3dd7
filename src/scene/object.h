// An object is a type and the parameters that were set on it.
//
// Setters check names, types and ranges against the type's table. They report at the scene's
// current location and return false. They also return false for a NULL object, which is what a
// failed object_create gives, so a reader may check its report once after many calls.
#pragma once

#include <stdint.h>

#include "base/digest.h"
#include "base/report.h"
#include "base/transform.h"
#include "scene/types.h"

typedef struct ir_scene Scene;
typedef struct Value Value;

typedef enum {
    MADE_BY_READER,
    RETYPED_BY_USER,  // It keeps some of the reader's values.
    REPLACED_BY_USER, // It keeps only the place that the reader gave it.
    MADE_BY_USER
} Authorship;

// What led to an object at the last collection (see heap.h). A new one counts as the scene's.
typedef enum {
    REACHED_BY_SCENE,
    REACHED_BY_HOLDER, // Only a handle, or a file that can pose it.
    UNREACHED
} Reach;

enum { NO_SECTION = UINT8_MAX };

typedef struct ir_object {
    Scene *scene;
    const ObjectType *type;
    Kind kind : 4;
    Reach reach : 2;
    bool may_share_name : 1; // With another member of its section.
    bool was_linked : 1;     // A parameter has had it as a value.
    uint8_t authorship;      // An Authorship.
    uint8_t section;         // The Section that lists it, or NO_SECTION.
    uint32_t handles;        // How many the public API has given out and not got back.
    uint64_t serial;         // Tells it from all others, even at its address. A new type renews it.
    const char *name;        // May be NULL.
    Location location;       // Its file's path lives as long as the scene.
    Value *values;
    struct ir_object *contents; // For a `file` shape that has been read: a group.
} Object;

typedef LIST(Object *) ObjectList;

// The numbers of the public ir_format.
typedef enum {
    FORMAT_UINT8 = 1,
    FORMAT_UINT16,
    FORMAT_UINT32,
    FORMAT_INT32,
    FORMAT_INT64,
    FORMAT_FLOAT32,
    FORMAT_FLOAT64
} Format;

// Packed floats, uint32_t or bytes, by the parameter's type. Points are relative to `offset`, which
// keeps their precision far from the origin.
typedef struct {
    const void *data;
    size_t count; // Of elements.
    Vec3 offset;
    uint64_t revision; // Given as it is set. No other contents in the scene ever have the same.
} Array;

// An object that is in none of the scene's sections. A NULL type is the kind's first.
Object *object_create(Scene *scene, Kind kind, const char *type);

// The type's position in its kind's table.
int object_type_number(const Object *object);

// Changes the type, and keeps the parameters that the new type has too.
bool object_set_type(Object *object, const char *type);

// Makes it a new object of the type, with nothing set, in the same place and under the same name.
// What links to it sees the change. It belongs inside a change, since it may fail halfway.
bool object_replace(Object *object, const char *type);

// Copies the name, which may be NULL. It is for an object that is in no section yet.
bool object_set_name(Object *object, const char *name);

// Reports an unknown name, with the nearest known one.
const Param *object_param(const Object *object, const char *name);

bool object_set_number(Object *object, const char *name, double value);
bool object_set_numbers(Object *object, const char *name, const double *values, size_t count);
bool object_set_vec3(Object *object, const char *name, Vec3 value);
bool object_set_transform(Object *object, const char *name, Transform value);
// A path is stored as given: the reader resolves it.
bool object_set_text(Object *object, const char *name, const char *text);
bool object_set_object(Object *object, const char *name, Object *value);
bool object_set_objects(Object *object, const char *name, Object *const *values, size_t count);
// Converts and copies. A stride of 0 means packed.
bool object_set_array(Object *object, const char *name, Format format, const void *data,
                      size_t count, size_t stride);
// These two make no copy, so the numbers must be finite. The first takes over memory from malloc,
// even if it fails. The second takes that of array_alloc_shared, which objects may share.
bool object_adopt_array(Object *object, const char *name, Array array);
bool object_share_array(Object *object, const char *name, Array array);
bool object_unset(Object *object, const char *name);

// Whether an animation sets the parameter: see placement_drive.
bool object_is_driven(const Object *object, const char *name);

// Where a parameter's value comes from. ORIGIN_UNSET is the default, where the user took a value
// away that may have been a file's.
typedef enum { ORIGIN_DEFAULT, ORIGIN_FILE, ORIGIN_USER, ORIGIN_UNSET } Origin;
Origin object_origin(const Object *object, const char *name);

// Getters take names that are in the type's table, and give the default where nothing was set.
// Text, lists and arrays are valid until that parameter changes.

bool object_has(const Object *object, const char *name);
// Fills all of the parameter's numbers, and returns how many were given.
int object_numbers(const Object *object, const char *name, double *values);
double object_number(const Object *object, const char *name);
bool object_flag(const Object *object, const char *name);
Vec3 object_vec3(const Object *object, const char *name);
Transform object_transform(const Object *object, const char *name);
// The position among the parameter's words, or -1 where it holds something else.
int object_word(const Object *object, const char *name);
// NULL where unset.
const char *object_text(const Object *object, const char *name);
// NULL where unset, or where a parameter that may be a texture holds numbers.
Object *object_link(const Object *object, const char *name);
Object *const *object_links(const Object *object, const char *name, size_t *count);
// Empty where unset.
Array object_array(const Object *object, const char *name);

// Of its type, and of the numbers, words and arrays that are set among the type's own parameters.
// Arrays count by their revisions.
Digest object_digest_own(const Object *object);
