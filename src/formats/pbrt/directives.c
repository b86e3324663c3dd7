// The first pass: reads directives, follows includes, and records what the file describes.
#include <string.h>

#include "base/limits.h"
#include "base/spelling.h"
#include "formats/pbrt/curves.h"
#include "formats/pbrt/parser.h"

static Motion still(Transform transform) {
    return (Motion){{transform, transform}};
}

static Statement *take_statement(Parser *parser, const char *type, Target target) {
    Statement *statement = pbrt_alloc(parser->pbrt, 1, sizeof *statement);
    return statement && pbrt_take_parameters(parser, type, target, statement) ? statement : NULL;
}

static bool take_typed(Parser *parser, Target target, const Statement **statement) {
    return (*statement = take_statement(parser, pbrt_take_string(parser, "a type"), target));
}

// Before the world.

static bool camera(Parser *parser) {
    Statement *statement = take_statement(parser, pbrt_take_string(parser, "a type"), TARGET_NONE);
    if (!statement)
        return false;
    for (int i = 0; i < 2; i++) {
        if (!isnormal(transform_determinant(&statement->motion.at[i])))
            return statement_error(
                statement, "the camera's transform cannot be inverted; check for a scale of 0");
        statement->motion.at[i] = transform_inverse(&statement->motion.at[i]);
    }
    parser->pbrt->camera = statement;
    parser->pbrt->camera_medium = parser->state.outside;
    return pbrt_name_coordinates(parser, "camera", statement->motion);
}

static bool film(Parser *parser) {
    parser->is_in_film = true;
    bool ok = take_typed(parser, TARGET_NONE, &parser->pbrt->film);
    parser->is_in_film = false;
    if (!ok)
        return false;
    parser->pbrt->is_v3 = statement_is(parser->pbrt->film, "image");
    return true;
}

static bool pixel_filter(Parser *parser) {
    return take_typed(parser, TARGET_NONE, &parser->pbrt->filter);
}

static bool sampler(Parser *parser) {
    return take_typed(parser, TARGET_NONE, &parser->pbrt->sampler);
}

static bool integrator(Parser *parser) {
    return take_typed(parser, TARGET_NONE, &parser->pbrt->integrator);
}

static bool accelerator(Parser *parser) {
    const Statement *unused;
    return take_typed(parser, TARGET_NONE, &unused);
}

static bool option(Parser *parser) {
    const Statement *statement = take_statement(parser, "Option", TARGET_NONE);
    if (!statement)
        return false;
    statement_ignore(statement, "seed rendercoordsys wavefront pixelstats msereferenceimage "
                                "msereferenceout disabletexturefiltering disablewavelengthjitter");
    return statement_finish(statement);
}

static bool world_begin(Parser *parser) {
    parser->is_in_world = true;
    parser->state.motion = still(transform_identity());
    parser->state.is_frozen[0] = parser->state.is_frozen[1] = false;
    return pbrt_name_coordinates(parser, "world", parser->state.motion);
}

// In the world.

static bool world_end(Parser *parser) {
    parser->has_world_end = true;
    parser->pbrt->is_v3 |= parser->pbrt->film->at.line == 0; // Where no Film has told which.
    return true;
}

static Placement *add_placement(Parser *parser) {
    Placement *placement = pbrt_alloc(parser->pbrt, 1, sizeof *placement);
    if (!placement)
        return NULL;
    Placements *list = parser->object ? &parser->object->members : &parser->pbrt->world;
    *(list->last ? &list->last->next : &list->first) = placement;
    return list->last = placement;
}

static bool shape(Parser *parser) {
    const GraphicsState *state = &parser->state;
    Arena before = parser->pbrt->arena;
    Placement made = {.material = state->material,
                      state->area_light,
                      state->inside,
                      state->outside,
                      state->is_reversed};
    if (!pbrt_take_parameters(parser, pbrt_take_string(parser, "a type"), TARGET_SHAPE,
                              &made.statement))
        return false;
    bool is_curve = statement_is(&made.statement, "curve");
    if (is_curve && !pbrt_gather_curve(&made, parser->object))
        return false;
    if (is_curve && !made.curves) { // An earlier one's statement stands for this one too.
        arena_rewind(&parser->pbrt->arena, &before);
        return true;
    }
    Placement *placement = add_placement(parser);
    if (placement)
        *placement = made;
    return placement;
}

static bool object_instance(Parser *parser) {
    Pbrt *pbrt = parser->pbrt;
    if (parser->object)
        return report_error(pbrt->report, parser->at,
                            "pbrt has no instances inside objects; end \"%.100s\" first",
                            parser->object->name);
    const char *name = pbrt_take_string(parser, "a name");
    Placement *placement = name ? add_placement(parser) : NULL;
    if (!placement)
        return false;
    placement->statement = (Statement){pbrt, name, NULL, parser->state.motion, parser->at};
    return (placement->object = pbrt_refer(pbrt, &pbrt->objects, name));
}

static bool light_source(Parser *parser) {
    const Statement *light;
    return take_typed(parser, TARGET_LIGHT, &light) &&
           (list_push(&parser->pbrt->lights, light) || report_no_memory(parser->pbrt->report));
}

static bool take_unnamed(Parser *parser, Target target, Definition **current) {
    *current = pbrt_alloc(parser->pbrt, 1, sizeof **current);
    return *current && take_typed(parser, target, &(*current)->statement);
}

static bool area_light_source(Parser *parser) {
    return take_unnamed(parser, TARGET_LIGHT, &parser->state.area_light);
}

static bool material(Parser *parser) {
    return take_unnamed(parser, TARGET_MATERIAL, &parser->state.material);
}

// For a definition whose type is one of its parameters.
static bool define_typed(Parser *parser, Target target, const char *what, Map *names) {
    const char *name = pbrt_take_string(parser, "a name");
    Statement *statement = take_statement(parser, name, target);
    if (!statement)
        return false;
    if (!(statement->type = statement_text(statement, "type", NULL)))
        return statement_error(statement, "the %s \"%.100s\" needs a \"string type\"", what, name);
    return pbrt_define(parser, names, name, statement);
}

static bool make_named_material(Parser *parser) {
    return define_typed(parser, TARGET_MATERIAL, "material", &parser->pbrt->materials);
}

static bool named_material(Parser *parser) {
    const char *name = pbrt_take_string(parser, "a name");
    return name &&
           (parser->state.material = pbrt_refer(parser->pbrt, &parser->pbrt->materials, name));
}

static bool texture(Parser *parser) {
    const char *name = pbrt_take_string(parser, "a name");
    Token class = tokens_take(&parser->file->tokens);
    bool is_float = token_is(class, "float");
    if (!is_float && !token_is(class, "spectrum") && !token_is(class, "color"))
        return tokens_refuse(&parser->file->tokens, class, "\"float\" or \"spectrum\"");
    Map *names = &parser->pbrt->textures[is_float ? TEXTURE_OF_FLOATS : TEXTURE_OF_SPECTRA];
    const Statement *statement;
    return name && take_typed(parser, TARGET_TEXTURE, &statement) &&
           pbrt_define(parser, names, name, statement);
}

static bool make_named_medium(Parser *parser) {
    return define_typed(parser, TARGET_MEDIUM, "medium", &parser->pbrt->media);
}

static bool take_medium(Parser *parser, Definition **medium) {
    const char *name = pbrt_take_string(parser, "a medium's name");
    *medium = name && *name ? pbrt_refer(parser->pbrt, &parser->pbrt->media, name) : NULL;
    return report_ok(parser->pbrt->report);
}

// One name stands for both sides.
static bool medium_interface(Parser *parser) {
    GraphicsState *state = &parser->state;
    if (!take_medium(parser, &state->inside))
        return false;
    state->outside = state->inside;
    return tokens_peek(&parser->file->tokens) != TOKEN_STRING ||
           take_medium(parser, &state->outside);
}

// Files.

static bool parse_file(Parser *parser, OpenFile *file);

static bool may_include(Parser *parser, const char *path) {
    Report *report = parser->pbrt->report;
    int depth = 0;
    for (const OpenFile *open = parser->file; open; open = open->includer, depth++)
        if (strcmp(open->path, path) == 0)
            return report_error(report, parser->at,
                                "including %s leads round in a circle; remove one Include", path);
    if (depth > DEEPEST_INCLUDE)
        return report_error(report, parser->at,
                            "files are included more than %d deep; do they lead round in a circle?",
                            DEEPEST_INCLUDE);
    return ++parser->include_count <= MOST_INCLUDES ||
           report_error(report, parser->at,
                        "files are included more than %d times; repeat shapes with ObjectInstance",
                        MOST_INCLUDES);
}

static bool count_included(Parser *parser, const char *path, size_t size) {
    Report *report = parser->pbrt->report;
    struct stat status = {0};
    confined_stat(parser->pbrt->scene->confinement, path, &status);
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    MapValue *times = map_insert(&parser->included, identity, sizeof identity);
    if (!times)
        return report_no_memory(report);
    parser->fresh_bytes += times->number++ == 0 ? (double)size : 0;
    parser->included_bytes += (double)size;
    return parser->included_bytes <= most_expanded(parser->fresh_bytes, INCLUDE_ALLOWANCE) ||
           report_error(report, parser->at,
                        "included files repeat too much; the limit is %d MiB plus %d times their "
                        "size; repeat shapes with ObjectInstance",
                        INCLUDE_ALLOWANCE >> 20, MOST_EXPANSION);
}

// `includer` is as in Tokens.
static bool read_named_file(Parser *parser, Tokens *includer) {
    const char *name = pbrt_take_string(parser, "a file's name");
    const char *path = name ? pbrt_require_file(parser->pbrt, parser->at, name) : NULL;
    OpenFile file = {.path = path, .includer = parser->file};
    Bytes bytes = {0};
    bool ok = path && may_include(parser, path) &&
              pbrt_open(parser->pbrt, path, &bytes, &file.tokens) &&
              count_included(parser, path, bytes.size);
    file.tokens.includer = includer;
    ok = ok && parse_file(parser, &file);
    free(bytes.data);
    return ok;
}

static bool include(Parser *parser) {
    return read_named_file(parser, &parser->file->tokens);
}

// An imported file cannot change the state of the one that imports it.
static bool import(Parser *parser) {
    GraphicsState before = parser->state;
    bool ok = read_named_file(parser, NULL);
    parser->state = before;
    return ok;
}

typedef enum { ANYWHERE, BEFORE_WORLD, IN_WORLD } Place;

// The commonest come first.
static const struct {
    const char *name;
    Directive *read;
    Place place;
} directives[] = {
    {"AttributeBegin", pbrt_attribute_begin},
    {"AttributeEnd", pbrt_attribute_end},
    {"Shape", shape, IN_WORLD},
    {"ObjectInstance", object_instance, IN_WORLD},
    {"Transform", pbrt_transform},
    {"ConcatTransform", pbrt_concat_transform},
    {"Translate", pbrt_translate},
    {"Rotate", pbrt_rotate},
    {"Scale", pbrt_scale},
    {"NamedMaterial", named_material, IN_WORLD},
    {"Material", material, IN_WORLD},
    {"MakeNamedMaterial", make_named_material, IN_WORLD},
    {"Texture", texture, IN_WORLD},
    {"LightSource", light_source, IN_WORLD},
    {"AreaLightSource", area_light_source, IN_WORLD},
    {"ObjectBegin", pbrt_object_begin, IN_WORLD},
    {"ObjectEnd", pbrt_object_end, IN_WORLD},
    {"TransformBegin", pbrt_transform_begin},
    {"TransformEnd", pbrt_transform_end},
    {"ReverseOrientation", pbrt_reverse_orientation},
    {"Attribute", pbrt_attribute},
    {"ColorSpace", pbrt_color_space},
    {"Identity", pbrt_identity},
    {"LookAt", pbrt_look_at},
    {"CoordinateSystem", pbrt_coordinate_system},
    {"CoordSysTransform", pbrt_coord_sys_transform},
    {"ActiveTransform", pbrt_active_transform},
    {"TransformTimes", pbrt_transform_times, BEFORE_WORLD},
    {"MakeNamedMedium", make_named_medium},
    {"MediumInterface", medium_interface},
    {"Include", include},
    {"Import", import},
    {"Option", option},
    {"Camera", camera, BEFORE_WORLD},
    {"Film", film, BEFORE_WORLD},
    {"PixelFilter", pixel_filter, BEFORE_WORLD},
    {"Sampler", sampler, BEFORE_WORLD},
    {"Integrator", integrator, BEFORE_WORLD},
    {"Accelerator", accelerator, BEFORE_WORLD},
    {"WorldBegin", world_begin, BEFORE_WORLD},
    {"WorldEnd", world_end, IN_WORLD},
};

static bool refuse_directive(Parser *parser, Token token) {
    bool is_name = token.kind == TOKEN_WORD && (token.text[0] | ' ') >= 'a';
    const char *typed = is_name ? pbrt_keep_text(parser->pbrt, token) : NULL;
    if (!typed)
        return tokens_refuse(&parser->file->tokens, token, "a directive, such as Shape");
    Spelling spelling = {typed};
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        spelling_offer(&spelling, directives[i].name);
    if (!parser->file->tokens.may_quote)
        return report_error(
            parser->pbrt->report, token.at, "the file does not start with a pbrt directive; %s",
            spelling_is_near(&spelling) ? spelling_advice(&spelling) : "is this the right file?");
    return report_error(parser->pbrt->report, token.at, "there is no directive '%.60s'; %s", typed,
                        spelling_advice(&spelling));
}

static bool parse_directive(Parser *parser) {
    Report *report = parser->pbrt->report;
    Token token = tokens_take(&parser->file->tokens);
    parser->at = token.at;
    for (size_t i = 0; token.kind == TOKEN_WORD && i < COUNT_OF(directives); i++) {
        if (!token_is(token, directives[i].name))
            continue;
        parser->file->tokens.may_quote = true;
        if (parser->has_world_end)
            return report_error(report, token.at, "%s follows WorldEnd; keep one scene in a file",
                                directives[i].name);
        if (directives[i].place == (parser->is_in_world ? BEFORE_WORLD : IN_WORLD))
            return report_error(report, token.at, "%s must come %s WorldBegin", directives[i].name,
                                parser->is_in_world ? "before" : "after");
        return directives[i].read(parser);
    }
    return refuse_directive(parser, token);
}

static bool parse_file(Parser *parser, OpenFile *file) {
    parser->file = file;
    while (file->tokens.next.kind != TOKEN_END && report_ok(parser->pbrt->report))
        parse_directive(parser);
    parser->file = file->includer;
    return report_ok(parser->pbrt->report);
}

static const Statement *implied(Pbrt *pbrt, const char *type) {
    Statement *statement = pbrt_alloc(pbrt, 1, sizeof *statement);
    if (statement)
        *statement =
            (Statement){pbrt, type, NULL, still(transform_identity()), {pbrt->import->path}};
    return statement;
}

static bool set_defaults(Parser *parser) {
    Pbrt *pbrt = parser->pbrt;
    pbrt->camera = implied(pbrt, "perspective");
    pbrt->film = implied(pbrt, "rgb");
    pbrt->filter = implied(pbrt, "gaussian");
    pbrt->sampler = implied(pbrt, "zsobol");
    pbrt->integrator = implied(pbrt, "volpath");
    pbrt->transform_times[1] = 1;
    parser->state.motion = still(transform_identity());
    if ((parser->state.material = pbrt_alloc(pbrt, 1, sizeof(Definition))))
        parser->state.material->statement = implied(pbrt, "diffuse");
    return report_ok(pbrt->report);
}

bool pbrt_parse(Pbrt *pbrt) {
    const Import *import = pbrt->import;
    Parser parser = {pbrt};
    OpenFile file = {.path = import->path};
    tokens_start(&file.tokens, import->path, import->bytes, pbrt->report);
    bool ok =
        set_defaults(&parser) && parse_file(&parser, &file) && pbrt_check_blocks_closed(&parser) &&
        (parser.is_in_world || report_error(pbrt->report, file.tokens.next.at,
                                            "the file ends before WorldBegin; is it cut short?"));
    list_free(&parser.blocks);
    list_free(&parser.hidden);
    map_free(&parser.coordinate_systems);
    map_free(&parser.included);
    return ok;
}
