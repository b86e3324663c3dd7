// Follows Wavefront's "Object Files (.obj)", appendix B1 of the Advanced Visualizer's manual, for
// polygons. Faces are sorted into parts, one for each material of each object.
#include "formats/obj/obj.h"

#include "formats/obj/mtl.h"
#include "formats/obj/polypaint.h"
#include "formats/obj/tags.h"
#include "formats/polygons/cages.h"

// What a corner of a face refers to, in the order of "v/vt/vn".
typedef enum { REFERENCE_POSITION, REFERENCE_UV, REFERENCE_NORMAL, REFERENCE_KINDS } Reference;

static const char *const reference_names[] = {"vertex", "texture vertex", "normal"};

typedef struct {
    const char *text; // NULL for the first of each list, which is for faces that have none.
    int line;
} Name;

typedef struct {
    LIST(Name) list;
    Map numbers;
    uint32_t current;
} Names;

typedef struct {
    uint32_t object, material;
} Part;

typedef struct {
    Import *import;
    Scanner scanner;
    MtlLibrary library;
    MeshBuilder builder;
    PointList points;
    FloatList uvs, normals;
    Polypaint paint;
    IndexList polygon[REFERENCE_KINDS];
    IndexList corners[REFERENCE_KINDS]; // Those of positions are the builder's indices instead.
    struct {
        int64_t number; // The highest so far. What it refers to may come later in the file.
        int line;
    } farthest[REFERENCE_KINDS];

    IndexList groups; // For each triangle up to the latest `s`.
    uint32_t group;
    Names objects, materials;
    size_t face_count;
    bool is_bare; // Only its geometry is wanted.
    bool has_foreign_lines;
    bool has_objects; // If so, groups are not taken for objects.
    bool part_is_known;
    LIST(Part) parts;
    Map part_numbers;
} Obj;

#define no_memory(obj) report_no_memory((obj)->import->scene->report)

// Vertices.

// Earlier vertices may have come without one.
static bool add_color(Obj *obj, const double *color) {
    FloatList *colors = &obj->builder.arrays[VERTEX_COLOR];
    while (colors->count < 3 * (obj->points.count - (color != NULL)))
        if (!list_push(colors, NO_COLOR))
            return false;
    return !color || builder_add_to_vertex(&obj->builder, VERTEX_COLOR, color);
}

static bool apply_paint(Obj *obj) {
    return obj->paint.block.count == 0 ||
           polypaint_apply(&obj->paint, obj->points.count, &obj->builder.arrays[VERTEX_COLOR]);
}

static bool finish_colors(Obj *obj) {
    FloatList *colors = &obj->builder.arrays[VERTEX_COLOR];
    if (!apply_paint(obj))
        return false;
    if (obj->paint.block.count > 0)
        scan_warning(&obj->scanner, "'#MRGB' has more colours than there are vertices, so they are "
                                    "left out; export the model again");
    if (colors->count > 0 && !add_color(obj, NULL))
        return false;
    colors_decode(colors, 1);
    return true;
}

// One more number is a weight for curves. Three more are a colour.
static bool read_position(Obj *obj) {
    Vec3 point;
    double more[3];
    int count = scan_point(&obj->scanner, &point) ? scan_numbers(&obj->scanner, more, 0, 3) : -1;
    return count >= 0 && ((apply_paint(obj) && list_push(&obj->points, point) &&
                           (count < 3 || add_color(obj, more))) ||
                          no_memory(obj));
}

static bool read_value(Obj *obj, VertexArray kind, FloatList *list, int least) {
    double values[3] = {0};
    return scan_numbers(&obj->scanner, values, least, (int)vertex_width(kind)) >= 0 &&
           (builder_add_value(&obj->builder, kind, list, values) || no_memory(obj));
}

static size_t count_of(const Obj *obj, Reference kind) {
    return kind == REFERENCE_POSITION ? obj->points.count
           : kind == REFERENCE_UV     ? obj->uvs.count / 2
                                      : obj->normals.count / 3;
}

// Faces.

// Numbers count from 1, or back from the latest. Some exporters write 0 for "none".
static bool resolve(Obj *obj, Reference kind, int64_t number, uint32_t *index) {
    int64_t position = number < 0 ? (int64_t)count_of(obj, kind) + number : number - 1;
    if (position >= obj->farthest[kind].number) {
        obj->farthest[kind].number = position + 1;
        obj->farthest[kind].line = obj->import->scene->at.line;
    }
    *index = (uint32_t)position;
    if (position >= 0 || (number == 0 && kind != REFERENCE_POSITION))
        return true;
    if (number == 0)
        return scan_error(&obj->scanner, "a face uses vertex 0, but OBJ counts them from 1");
    return scan_error(&obj->scanner, "a face uses %s %lld, but only %zu come before it",
                      reference_names[kind], (long long)number, count_of(obj, kind));
}

static bool read_corner(Obj *obj, bool *has) {
    const char *at = obj->scanner.at;
    for (Reference kind = 0; kind < REFERENCE_KINDS; kind++) {
        int64_t number;
        uint32_t index = NO_INDEX;
        const char *end = kind == REFERENCE_POSITION || *at == '/'
                              ? parse_integer(at += kind > 0, &number)
                              : NULL;
        if (end && !resolve(obj, kind, number, &index))
            return false;
        if (!end && kind == REFERENCE_POSITION)
            break;
        at = end ? end : at;
        has[kind] |= index != NO_INDEX;
        if (!list_push(&obj->polygon[kind], index))
            return no_memory(obj);
    }
    if (!is_word_end(*at) && *at != '#' && !(*at == '\\' && is_line_end(at[1]))) {
        Word word = scan_word(&obj->scanner);
        return scan_error(&obj->scanner,
                          "'%.*s' is not a face's corner, such as 1, 1/2, 1//3 or 1/2/3",
                          WORD_ARGUMENTS(word));
    }
    obj->scanner.at = at;
    return true;
}

static bool enter_part(Obj *obj) {
    Part part = {obj->objects.current, obj->materials.current};
    MapValue *entry = map_insert(&obj->part_numbers, &part, sizeof part); // Its number plus 1.
    if (!entry || (!entry->number && !list_push(&obj->parts, part)))
        return false;
    entry->number = entry->number ? entry->number : obj->parts.count;
    obj->part_is_known = true;
    return builder_begin_part(&obj->builder, (uint32_t)entry->number - 1);
}

// Whether the file ends in this face, with too few corners or with only part of the last.
static bool face_is_cut(const Obj *obj) {
    if (obj->scanner.at != obj->scanner.end)
        return false;
    size_t count = obj->polygon[REFERENCE_POSITION].count;
    for (int kind = REFERENCE_UV; count >= 3 && kind < REFERENCE_KINDS; kind++)
        if (obj->polygon[kind].items[count - 2] != NO_INDEX &&
            obj->polygon[kind].items[count - 1] == NO_INDEX)
            return true;
    return count < 3;
}

static bool read_face(Obj *obj) {
    bool has[REFERENCE_KINDS] = {0};
    for (int kind = 0; kind < REFERENCE_KINDS; kind++)
        obj->polygon[kind].count = 0;
    while (scan_more(&obj->scanner))
        if (!read_corner(obj, has))
            return false;
    if (face_is_cut(obj))
        return scan_error(&obj->scanner, "the file ends inside a face; is it cut short?");
    size_t count = obj->polygon[REFERENCE_POSITION].count, first = obj->builder.indices.count;
    if (count < 3) {
        scan_warning(&obj->scanner, "faces with fewer than 3 corners are left out");
        return true;
    }
    obj->face_count++;
    bool ok = (obj->part_is_known || enter_part(obj)) &&
              builder_add_face(&obj->builder, obj->polygon[REFERENCE_POSITION].items, count);
    for (int kind = REFERENCE_UV; ok && kind < REFERENCE_KINDS; kind++)
        ok = !has[kind] || (indices_pad(&obj->corners[kind], first, NO_INDEX) &&
                            corners_add(&obj->corners[kind], obj->polygon[kind].items, count));
    return ok || no_memory(obj);
}

// Other statements.

static bool choose_name(Obj *obj, Names *names) {
    Word word = scan_rest(&obj->scanner);
    obj->part_is_known = false;
    names->current = 0;
    if (word.length == 0 || word_is(word, "(null)"))
        return true;
    MapValue *entry = map_insert(&names->numbers, word.text, word.length);
    if (entry && !entry->number) {
        Name name = {import_text(obj->import, word.text, word.length), obj->import->scene->at.line};
        entry->number = names->list.count;
        entry = name.text && list_push(&names->list, name) ? entry : NULL;
    }
    names->current = entry ? (uint32_t)entry->number : 0;
    return entry || no_memory(obj);
}

static bool read_smoothing(Obj *obj) {
    if (!indices_pad(&obj->groups, obj->builder.indices.count / 3, obj->group))
        return no_memory(obj);
    Word word = scan_word(&obj->scanner);
    int64_t number;
    if (!parse_integer(word.text, &number))
        number = !word_is_among(word, "off null") && word.length > 0;
    obj->group = number == 0 ? GROUP_FLAT : 1 + (uint32_t)((uint64_t)number % (GROUP_BY_ANGLE - 1));
    return true;
}

static void skip_statement(Obj *obj, Word keyword) {
    static const char *const unseen =
        "p vp mg lod bevel c_interp d_interp maplib usemap shadow_obj "
        "trace_obj ctech stech";
    static const char *const free_form =
        "cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con";
    if (word_is(keyword, "l"))
        scan_warning(&obj->scanner, "lines are left out");
    else if (word_is_among(keyword, free_form))
        scan_warning(&obj->scanner,
                     "free-form curves and surfaces are left out; export them as polygons");
    else if (!word_is_among(keyword, unseen)) {
        obj->has_foreign_lines = true;
        scan_warning(&obj->scanner,
                     "lines that are not OBJ statements, such as this one, are ignored");
    }
}

static bool read_statement(Obj *obj) {
    Word keyword = scan_word(&obj->scanner);
    char first = (char)(keyword.text[0] | ('a' ^ 'A')); // The commonest are told without a call.
    if (keyword.length == 1 && (first == 'f' || first == 'v'))
        return first == 'f' ? read_face(obj) : read_position(obj);
    if (word_is(keyword, "vn"))
        return read_value(obj, VERTEX_NORMAL, &obj->normals, 3);
    if (word_is(keyword, "vt"))
        return read_value(obj, VERTEX_UV, &obj->uvs, 1);
    if (word_is(keyword, "s"))
        return read_smoothing(obj);
    if (word_is(keyword, "t") && obj->points.count > 0)
        return tags_read(&obj->scanner, &obj->builder.cage.tags);
    if (word_is(keyword, "usemtl"))
        return choose_name(obj, &obj->materials);
    if (word_is(keyword, "mtllib"))
        return obj->is_bare || mtl_read_files(&obj->library, scan_rest(&obj->scanner));
    obj->has_objects |= word_is(keyword, "o");
    if (word_is(keyword, obj->has_objects ? "o" : "g"))
        return choose_name(obj, &obj->objects);
    if (!word_is(keyword, "g"))
        skip_statement(obj, keyword);
    return true;
}

// OBJ has no counts and no end mark. But a long file was written by a program, and programs end
// their last line and use what they list.
static void warn_if_cut_short(Obj *obj) {
    enum { MOST_LINES_TYPED = 1000 };
    if (obj->import->scene->at.line <= MOST_LINES_TYPED || is_line_end(obj->scanner.end[-1]))
        return;
    for (Reference kind = REFERENCE_POSITION; kind <= REFERENCE_UV; kind++)
        if ((size_t)obj->farthest[kind].number < count_of(obj, kind)) {
            scan_warning(&obj->scanner,
                         "the last line has no end, and no face uses the last %s; "
                         "is the file cut short?",
                         reference_names[kind]);
            return;
        }
}

static bool read_statements(Obj *obj) {
    if (!list_push(&obj->objects.list, (Name){0}) || !list_push(&obj->materials.list, (Name){0}))
        return no_memory(obj);
    if (!scan_check_text(&obj->scanner))
        return false;
    do {
        if (scan_more(&obj->scanner) ? !read_statement(obj)
                                     : !polypaint_read(&obj->paint, &obj->scanner))
            return obj->has_foreign_lines && obj->points.count == 0 &&
                   import_refuse_unrecognised(obj->import, "OBJ");
    } while (scan_next_line(&obj->scanner));
    warn_if_cut_short(obj);
    return true;
}

// Making shapes.

// Some exporters refer to texture vertices and normals without writing any.
static bool check_references(Obj *obj) {
    for (Reference kind = 0; kind < REFERENCE_KINDS; kind++) {
        size_t count = count_of(obj, kind);
        obj->import->scene->at.line = obj->farthest[kind].line;
        if (count == 0 && kind != REFERENCE_POSITION)
            list_free(&obj->corners[kind]);
        else if ((size_t)obj->farthest[kind].number > count || count > INT32_MAX)
            return scan_error(&obj->scanner, "a face uses %s %lld, but the file has %zu",
                              reference_names[kind], (long long)obj->farthest[kind].number, count);
    }
    obj->import->scene->at.line = 0;
    return true;
}

// Forgets the corners' normals that are zero, and tells whether all corners still have one.
static bool normals_are_whole(Obj *obj) {
    IndexList *corners = &obj->corners[REFERENCE_NORMAL];
    bool is_whole = corners->count > 0;
    for (size_t i = 0; i < corners->count; i++) {
        uint32_t *index = &corners->items[i];
        const float *normal = *index == NO_INDEX ? NULL : &obj->normals.items[3 * (size_t)*index];
        if (!normal || (normal[0] == 0 && normal[1] == 0 && normal[2] == 0)) {
            *index = NO_INDEX;
            is_whole = false;
        }
    }
    return is_whole;
}

static bool assemble(Obj *obj) {
    MeshBuilder *builder = &obj->builder;
    bool has_groups = obj->group != GROUP_BY_ANGLE, ok = true;
    for (int kind = REFERENCE_UV; ok && kind < REFERENCE_KINDS; kind++)
        ok = obj->corners[kind].count == 0 ||
             indices_pad(&obj->corners[kind], builder->indices.count, NO_INDEX);
    ok = ok && builder_triangulate(builder, obj->corners, REFERENCE_KINDS);
    if (obj->is_bare && !normals_are_whole(obj))
        list_free(&obj->corners[REFERENCE_NORMAL]);
    else if (ok && !normals_are_whole(obj))
        ok = (!has_groups || indices_pad(&obj->groups, builder->indices.count / 3, obj->group)) &&
             builder_smooth(builder, has_groups ? obj->groups.items : NULL);
    return (ok &&
            builder_attach(builder, VERTEX_NORMAL, &obj->normals,
                           &obj->corners[REFERENCE_NORMAL]) &&
            builder_attach(builder, VERTEX_UV, &obj->uvs, &obj->corners[REFERENCE_UV])) ||
           no_memory(obj);
}

static bool assign_materials(Obj *obj, Object *mesh, Part part) {
    Name name = obj->materials.list.items[part.material];
    obj->import->scene->at = (Location){obj->import->path, name.line};
    return object_set_name(mesh, name.text) &&
           object_set_object(
               mesh, "material",
               name.text ? mtl_material(&obj->library, name.text, mesh, obj->builder.bounds)
                         : import_default_material(obj->import, object_has(mesh, "colors")));
}

// Makes up for a missing `mtllib` or `usemtl`.
static bool complete_materials(Obj *obj) {
    if (obj->materials.list.count > 1)
        return mtl_read_unnamed(&obj->library);
    obj->materials.list.items[0].text =
        mtl_implied_name(&obj->library, obj->builder.arrays[VERTEX_COLOR].count > 0);
    return true;
}

static bool add_objects(Obj *obj) {
    Scene *scene = obj->import->scene;
    size_t object_count = obj->objects.list.count;
    Object **meshes = import_alloc(obj->import, obj->parts.count, sizeof(Object *));
    ObjectList *members = calloc(object_count, sizeof *members);
    bool ok =
        (members || no_memory(obj)) && meshes && builder_make_parts(&obj->builder, scene, meshes);
    for (size_t i = 0; ok && i < obj->parts.count; i++)
        ok = assign_materials(obj, meshes[i], obj->parts.items[i]) &&
             (list_push(&members[obj->parts.items[i].object], meshes[i]) || no_memory(obj));
    for (size_t i = 0; members && i < object_count; i++) {
        Name name = obj->objects.list.items[i];
        scene->at = (Location){obj->import->path, name.line};
        if (ok && members[i].count > 0)
            ok = import_shape(obj->import, import_gather(obj->import, &members[i]), name.text);
        list_free(&members[i]);
    }
    free(members);
    return ok;
}

// A file with tags is a cage, unless the user says otherwise.
static bool choose_cage(Obj *obj) {
    CageDraft *cage = &obj->builder.cage;
    bool has_tags = cage->tags.boundary;
    cage->kind = has_tags && !object_has(obj->import->options, "subdivide")
                     ? CAGE_OF_POLYGONS
                     : cages_wanted(obj->import);
    if (cage->kind != CAGE_OF_POLYGONS)
        cage->tags.creases.count = cage->tags.holes.count = 0;
    return tags_check(obj->import->scene, &cage->tags, obj->points.count, obj->face_count);
}

static bool add_shapes(Obj *obj) {
    Import *import = obj->import;
    if (!check_references(obj) || !choose_cage(obj) || !(finish_colors(obj) || no_memory(obj)) ||
        !builder_take_positions(&obj->builder, &obj->points, import->scene))
        return false;
    if (obj->builder.indices.count > 0)
        return assemble(obj) && complete_materials(obj) && add_objects(obj);
    return builder_vertex_count(&obj->builder) == 0 ||
           import_bare_shape(import, builder_make_cloud(&obj->builder, import->scene), NULL, NULL);
}

static void free_obj(Obj *obj) {
    mtl_free(&obj->library);
    builder_free(&obj->builder);
    list_free(&obj->points);
    list_free(&obj->uvs);
    list_free(&obj->normals);
    list_free(&obj->paint.block);
    for (int kind = 0; kind < REFERENCE_KINDS; kind++) {
        list_free(&obj->polygon[kind]);
        list_free(&obj->corners[kind]);
    }
    list_free(&obj->groups);
    list_free(&obj->objects.list);
    map_free(&obj->objects.numbers);
    list_free(&obj->materials.list);
    map_free(&obj->materials.numbers);
    list_free(&obj->parts);
    map_free(&obj->part_numbers);
}

bool obj_read(Import *import) {
    Obj obj = {import,
               scan_start(import->scene, import->path, import->bytes),
               {import},
               .group = GROUP_BY_ANGLE};
    bool ok = read_statements(&obj) && add_shapes(&obj);
    free_obj(&obj);
    return ok;
}

Object *obj_read_mesh(Import *import, const char *path, Bytes bytes) {
    Scene *scene = import->scene;
    Location named_at = scene->at;
    Obj obj = {import, scan_start(scene, path, bytes), .is_bare = true};
    bool ok = read_statements(&obj) && check_references(&obj) &&
              (finish_colors(&obj) || no_memory(&obj)) &&
              builder_take_positions(&obj.builder, &obj.points, scene) && assemble(&obj);
    scene->at = named_at;
    Object *mesh = ok ? builder_make_mesh(&obj.builder, scene) : NULL;
    free_obj(&obj);
    return mesh;
}
