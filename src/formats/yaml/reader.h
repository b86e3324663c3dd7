// What the parts of the YAML reader share. It knows no type or parameter by name: the tables in
// src/scene say what each takes. Functions return false or NULL after a report.
#pragma once

#include "formats/yaml/tree.h"
#include "scene/scene.h"

// An object in one of the file's sections. All are made before any is filled in, so that a name can
// be used above its definition.
typedef struct {
    Object *object;
    const Node *node;
    bool is_replacement; // The user's object stands in for the one that the node describes.
} Definition;

typedef struct {
    Scene *scene;
    const char *path;      // NULL for text that is in no file.
    bool sees_scene_names; // False for a file that another one places.
    Tree tree;
    LIST(Definition) definitions;
    Map names[KIND_COUNT];  // To positions in `definitions`.
    Map shared[KIND_COUNT]; // From an anchored node to the one object that its aliases share.
    LIST(double) numbers;   // The last that were read.
    Arena paths;            // Those in the text, as seen from the current folder.
} YamlReader;

bool reader_open(YamlReader *reader, const char *text, size_t size);
// Due even if reader_open failed.
void reader_close(YamlReader *reader);

// Makes the node's line the place of new objects and of errors.
static inline void reader_visit(YamlReader *reader, const Node *node) {
    reader->scene->at = (Location){reader->path, (int)node->line};
}

#define reader_error(reader, node, ...)                                                            \
    report_error((reader)->scene->report, ((Location){(reader)->path, (int)(node)->line}),         \
                 __VA_ARGS__)

// ---- Maps of settings (reader.c) ----

typedef struct {
    const Node *key, *value;
    bool is_merged;
} Field;

// More than any type has parameters, and few enough to search one by one.
enum { MOST_FIELDS = 96 };

typedef struct {
    Field items[MOST_FIELDS];
    int count;
} Fields;

// A map's pairs in the order written, with those of a `<<` in its place. An empty value has none.
// `what` names the map, for the error where the node is something else.
bool read_fields(YamlReader *reader, const Node *map, const char *what, Fields *fields);

// The value of that key, or NULL.
const Node *fields_find(const Fields *fields, const char *key);

typedef LIST(Field) FieldList;

// The same for a map from names to objects, of any length. Merged pairs come last. The caller frees
// the list, even after a failure.
bool read_named(YamlReader *reader, const Node *map, FieldList *named);

// ---- Numbers (numbers.c) ----

#define TYPESET_MINUS "\xe2\x88\x92" // U+2212, which looks like the real one in a message.

// Whether the node is one number. Makes no report.
bool node_number(const Node *node, double *value);

// Puts a number, a list of them, or a list of rows of `width` in `reader->numbers`.
bool read_numbers(YamlReader *reader, const Node *node, const char *what, int width);

bool read_transform(YamlReader *reader, const Node *node, Transform *transform);

// ---- Objects (objects.c) ----

// The type that a map of parameters asks for.
const char *read_type(YamlReader *reader, Kind kind, const Node *map, const Fields *fields);

// Makes an object of the map's type and under its `name`, and sets no parameter yet. A material
// may be the name of a MaterialX file instead, and then comes whole.
Object *declare_object(YamlReader *reader, Kind kind, const Node *map);

// Sets all the parameters in the map.
bool fill_object(YamlReader *reader, Object *object, const Node *map);

// The object that a node names, or describes in place.
Object *read_object(YamlReader *reader, Kind kind, const Node *node);

// Lets the aliases of an anchored material or texture stand for this one object.
bool share_object(YamlReader *reader, Object *object, const Node *map);

// Reads a list of objects. Materials may also come as a map, whose keys become their names.
bool read_object_list(YamlReader *reader, Kind kind, const Node *node, ObjectList *objects);

// ---- Parameters (parameters.c) ----

bool read_parameter(YamlReader *reader, Object *object, const Param *param, const Node *value);

// Sets one of the scene's slots.
bool read_slot(YamlReader *reader, Slot slot, const Node *value);
