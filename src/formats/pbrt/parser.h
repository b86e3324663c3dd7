// The first pass's own state: pbrt's graphics state, and the blocks that save and restore it.
#pragma once

#include "formats/pbrt/description.h"

// What Attribute can give default parameters to.
typedef enum {
    TARGET_SHAPE,
    TARGET_LIGHT,
    TARGET_MATERIAL,
    TARGET_TEXTURE,
    TARGET_MEDIUM,
    TARGET_COUNT,
    TARGET_NONE = TARGET_COUNT
} Target;

typedef struct {
    Motion motion;
    bool is_frozen[2]; // Which of its two transforms ActiveTransform has shut off.
    bool is_reversed;
    ColorSpace color_space;
    Definition *material, *area_light, *inside, *outside;
    Parameter *attributes[TARGET_COUNT];
} GraphicsState;

typedef enum { BLOCK_ATTRIBUTE, BLOCK_TRANSFORM, BLOCK_OBJECT } BlockKind;

typedef struct {
    BlockKind kind;
    Location at;
    GraphicsState outside;
    size_t hidden_count; // Of the parser's `hidden` when the block began.
} Block;

// A definition that a later one of the same name hides until the end of its block.
typedef struct {
    MapValue *name;
    Definition *definition;
} Hidden;

// A file that is being read.
typedef struct OpenFile {
    Tokens tokens;
    const char *path;
    struct OpenFile *includer;
} OpenFile;

typedef struct {
    Pbrt *pbrt;
    OpenFile *file;
    Location at; // Of the directive.
    GraphicsState state;
    LIST(Block) blocks;
    LIST(Hidden) hidden;
    Map coordinate_systems; // From a name to a Motion.
    Definition *object;     // Between ObjectBegin and ObjectEnd.
    bool is_in_world, has_world_end;
    int include_count;
    Map included;                       // How often each file has been.
    double included_bytes, fresh_bytes; // With repeats, and without.
    bool is_in_film;                    // Whose "filename" is the picture's, and so no input.
} Parser;

// Each reads the arguments of a directive whose name has been taken.
typedef bool Directive(Parser *parser);

// In transforms.c.
Directive pbrt_identity, pbrt_translate, pbrt_scale, pbrt_rotate, pbrt_look_at, pbrt_transform,
    pbrt_concat_transform, pbrt_coordinate_system, pbrt_coord_sys_transform, pbrt_active_transform,
    pbrt_transform_times;

bool pbrt_name_coordinates(Parser *parser, const char *name, Motion motion);

// In graphics_state.c.
Directive pbrt_attribute_begin, pbrt_attribute_end, pbrt_transform_begin, pbrt_transform_end,
    pbrt_object_begin, pbrt_object_end, pbrt_attribute, pbrt_color_space, pbrt_reverse_orientation;

// Reports a block that is still open.
bool pbrt_check_blocks_closed(const Parser *parser);

// Gives a name a meaning. One that it had comes back at the end of the block, as in pbrt-v3.
Definition *pbrt_define(Parser *parser, Map *names, const char *name, const Statement *statement);

// A string argument, which lasts as long as the description. NULL after an error.
const char *pbrt_take_string(Parser *parser, const char *wanted);

// Starts a statement at the current place and transform, and reads its parameters.
bool pbrt_take_parameters(Parser *parser, const char *type, Target target, Statement *statement);
