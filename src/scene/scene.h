// A scene as its author arranged it: settings, and sections of objects. Rendering uses the world
// that is compiled from it (see compile/compiler.h).
#pragma once

#include "base/file.h"
#include "base/path.h"
#include "scene/heap.h"
#include "scene/image_cache.h"
#include "scene/object.h"
#include "scene/provenance.h"
#include "scene/undo.h"

typedef enum {
    SECTION_OBJECTS, // Shapes that stand in the world.
    SECTION_SHAPES,  // Shapes that only groups and instances place.
    SECTION_MATERIALS,
    SECTION_TEXTURES,
    SECTION_LIGHTS,
    SECTION_CAMERAS,
    SECTION_MEDIA,
    SECTION_COUNT
} Section;

// What a scene has one of.
typedef enum {
    SLOT_CAMERA,
    SLOT_ENVIRONMENT, // NULL for darkness. The others are never NULL.
    SLOT_IMAGE,
    SLOT_RENDER,
    SLOT_STAGE,
    SLOT_IMPORT,
    SLOT_COUNT
} Slot;

typedef struct {
    const char *name; // As the scene file spells it.
    Kind kind;
} Heading;

extern const Heading section_headings[SECTION_COUNT], slot_headings[SLOT_COUNT];

typedef LIST(const char *) TextList;

// For the child processes that read USD and the like.
typedef struct {
    char *pythons;             // The context's option. NULL where it is unset.
    _Atomic bool is_cancelled; // Any thread may set it.
} ImporterOptions;

struct ir_scene {
    Report *report;
    const Confinement *confinement;   // NULL for none.
    const ImporterOptions *importers; // NULL for the defaults.
    void *owner;                      // For the public API.
    Location at; // The place in a file that new objects and setters' errors take.

    Object *slots[SLOT_COUNT];
    ObjectList sections[SECTION_COUNT];
    Map names[SECTION_COUNT]; // To the first member that has each, or NULL.
    ObjectList file_shapes;   // Every `file` shape, wherever it is placed.
    Heap heap;
    Undo undo;

    Arena arena;     // For scene_intern,
    Map interned;    // which finds its copies here.
    TextList files;  // All that were read.
    Map known_files; // The same, as a set.
    PathList inputs; // All that were ever read or named, used or not. No output may replace one.
    Map known_inputs;
    ImageCache image_cache;
    Provenance provenance;

    // A counter that goes up with every change, and its value at the last change to an object of
    // each kind. Taking a change back leaves them as they are. Sections are not counted.
    uint64_t revision, revisions[KIND_COUNT];
    uint64_t file_revision; // The same, for the last change to what any file should show.
};

Scene *scene_create(Report *report);
void scene_destroy(Scene *scene);

// A copy of the text that lives as long as the scene. There is one for each distinct text, so it
// suits paths, but not the names of objects that come and go. NULL after a report.
const char *scene_intern(Scene *scene, const char *text, size_t length);

// Replaces what stands in the slot.
void scene_set_slot(Scene *scene, Slot slot, Object *object);

// Puts an object in a section, under a name that may be NULL. Where names repeat, the first keeps
// it for look-ups. False for a NULL object.
bool scene_list(Scene *scene, Section section, Object *object, const char *name);
// What links to the object still has it.
bool scene_unlist(Scene *scene, Object *object);

// Takes the object out of its section or slot, and out of all that links to it. Instances of it go
// too. A refusal changes nothing.
bool scene_remove(Scene *scene, Object *object);

// Takes the object out of one of the scene's lists, and keeps the order of the rest.
bool scene_take_out(Scene *scene, ObjectList *objects, const Object *object);

// Takes many members out at once, on a reader's behalf. Those that are in no section are passed
// over. False, with no report, when memory is out. No change may be open.
bool scene_unlist_all(Scene *scene, Section section, const ObjectList *objects);

// Makes each table of names anew that holds mostly those of members that have gone.
void scene_forget_old_names(Scene *scene);

// NULL, with no report, where the section has nothing of that name.
Object *scene_named(const Scene *scene, Section section, const char *name);

// The one at the position that the text gives, or NULL. Negative positions count from the end.
Object *objects_at(Object *const *objects, size_t count, const char *text);

// A member by name, or else by position. Reports a miss, with the nearest name.
Object *scene_member(Scene *scene, Section section, const char *name);

// The object at "camera", "materials.glass", "objects.3", or "objects.3.material". Reports a miss.
Object *scene_find(Scene *scene, const char *path);

// All that the path stands for, where members share a name. The first is the one that scene_find
// gives. A miss in any of them is reported. The caller frees the list, even after a failure.
bool scene_find_all(Scene *scene, const char *path, ObjectList *found);

// The section or slot of that name, or -1.
int heading_find(const Heading *headings, int count, const char *name);

// Counts the file among the scene's inputs, whether or not it will be read.
bool scene_note_input(Scene *scene, const char *path);

// Reads a file on the scene's behalf and remembers its path. Errors are at the current location.
bool scene_read_file(Scene *scene, const char *path, Bytes *bytes);
