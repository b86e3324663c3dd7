// Each mesh is made once, in its own coordinates, and each shape that shows it is an instance.
#include "formats/mitsuba/attributes.h"
#include "formats/mitsuba/geometry.h"
#include "formats/mitsuba/materials.h"
#include "formats/obj/obj.h"
#include "formats/ply/ply.h"

static Object *place(const Element *shape, Object *object, Object *material, Transform transform) {
    Transform identity = transform_identity();
    bool ok = object_set_name(object, shape->id) &&
              (!material || object_set_object(object, "material", material)) &&
              (transform_equal(&transform, &identity) ||
               object_set_transform(object, "transform", transform));
    return ok ? object : NULL;
}

// NULL if `of` is.
static Object *repeat(const Element *shape, Object *of, Object *material, Transform transform) {
    Object *instance = of ? plugin_create(shape, KIND_SHAPE, "instance") : NULL;
    return instance && object_set_object(instance, "of", of)
               ? place(shape, instance, material, transform)
               : NULL;
}

// Meshes.

static Object *read_polygons(const Element *shape, const char *path) {
    Import *import = shape->mitsuba->import;
    Bytes file;
    if (!scene_read_file(import->scene, path, &file))
        return NULL;
    Bytes text = file;
    Object *mesh = NULL;
    if (import_check_text(import, path, &text))
        mesh = (plugin_is(shape, "obj") ? obj_read_mesh : ply_read_mesh)(import, path, text);
    free(file.data);
    import->scene->at = shape->at;
    return mesh;
}

// Mitsuba's v is the opposite of ours, and it flips that of an OBJ file unless it is told not to.
static MeshOptions read_options(const Element *shape, const Transform *transform) {
    MeshOptions options = {
        .flips_v = !plugin_flag(shape, "flip_tex_coords", plugin_is(shape, "obj")),
        .has_linear_colors =
            plugin_is(shape, "ply") && !plugin_flag(shape, "srgb", shape->is_legacy),
        .is_flat = plugin_flag(shape, "face_normals", false),
        .keeps_creases = plugin_find(shape, "max_smooth_angle"),
        .is_reversed = plugin_flag(shape, "flip_normals", false),
        .is_mirrored = transform_determinant(transform) < 0,
    };
    if (options.keeps_creases)
        element_warning(shape, "'maxSmoothAngle' is replaced by Irradia's own rule for creases");
    return options;
}

// NULL also for a file with no faces.
static Object *find_mesh(const Element *shape, MeshSource *source, MeshOptions options) {
    Mitsuba *mitsuba = shape->mitsuba;
    struct {
        MeshSource *source;
        const char *path;
        int index;
        MeshOptions options;
    } key;
    memset(&key, 0, sizeof key); // Its padding is compared too.
    key.source = source;
    key.options = options;
    if (plugin_is(shape, "obj ply serialized") && !(key.path = plugin_require_file(shape)))
        return NULL;
    if (plugin_is(shape, "serialized"))
        key.index = plugin_integer(shape, "shape_index", 0, 0, INT32_MAX);
    MapValue *known = map_insert(&mitsuba->meshes, &key, sizeof key);
    if (!known) {
        report_set_no_memory(mitsuba->report);
        return NULL;
    }
    Object *mesh = known->pointer ? known->pointer : source(shape, key.path);
    if (mesh && object_array(mesh, "indices").count == 0) {
        element_warning(shape, "a mesh of %s has no faces, so it is left out", key.path);
        known->pointer = mesh;
        return NULL;
    }
    mitsuba->has_mesh_colors |= mesh && object_has(mesh, "colors");
    if (mesh && !known->pointer)
        known->pointer = mitsuba_finish_mesh(mesh, options);
    return known->pointer;
}

static Object *place_mesh(const Element *shape, MeshSource *source, Transform transform,
                          MeshOptions options) {
    Material material = mitsuba_material(shape, mitsuba_appearance(shape));
    if (!material.object) {
        plugin_ignore_all(shape);
        return NULL;
    }
    return repeat(shape, find_mesh(shape, source, options), material.object, transform);
}

static Object *mesh(const Element *shape, MeshSource *source) {
    Transform transform = plugin_pose(shape, "to_world").transform;
    return place_mesh(shape, source, transform, read_options(shape, &transform));
}

// Mitsuba 0.6 gives an OBJ file the materials of its MTL library, unless one BSDF is given for the
// whole. A BSDF with a name replaces the material of that name.

static bool has_one_material(const Element *shape) {
    if (!shape->is_legacy || plugin_child(shape, TAG_EMITTER) || plugin_find(shape, "interior") ||
        plugin_find(shape, "exterior") || plugin_find(shape, "bsdf"))
        return true;
    bool has_names = false;
    for (Element *child = shape->first; child; child = child->next) {
        bool is_bsdf = plugin_take(child, TAG_BSDF);
        if (is_bsdf && !*child->name)
            return true;
        has_names |= is_bsdf;
    }
    return !has_names && !plugin_flag(shape, "load_materials", true);
}

static bool name_replacements(const Element *shape, Import *import) {
    for (Element *child = shape->first, *bsdf; child; child = child->next) {
        if (!(bsdf = plugin_take(child, TAG_BSDF)))
            continue;
        Object *material = mitsuba_material(shape, (Appearance){bsdf}).object;
        const char *name = child->given_name;
        MapValue *entry = material ? map_insert(&import->replacements, name, strlen(name)) : NULL;
        if (material && !entry)
            return report_no_memory(shape->mitsuba->report);
        if (entry)
            entry->pointer = material;
    }
    return report_ok(shape->mitsuba->report);
}

static Object *read_model(const Element *shape, const char *path, Bytes text) {
    const Import *outer = shape->mitsuba->import;
    Import import = {outer->scene, outer->pool,    path,
                     text,         outer->options, .folders = outer->folders};
    Object *plain = mitsuba_material(shape, (Appearance){0}).object;
    import.default_materials[0][0] = import.default_materials[1][0] = plain;
    element_warning(shape, "an OBJ file with materials of its own is read as a bare model is");
    bool ok = name_replacements(shape, &import) && obj_read(&import) && import.shapes.count > 0;
    Object *whole = ok ? import_gather(&import, &import.shapes) : NULL;
    import_free(&import);
    return whole;
}

// NULL for a file with no materials. Shapes that replace none of them share the result.
static Object *find_model(const Element *shape) {
    Mitsuba *mitsuba = shape->mitsuba;
    const char *path = plugin_require_file(shape);
    bool is_shared = !plugin_child(shape, TAG_BSDF);
    const MapValue *known = is_shared ? map_find(&mitsuba->meshes, &path, sizeof path) : NULL;
    Bytes file;
    if (known || !path || !scene_read_file(mitsuba->scene, path, &file))
        return known ? known->pointer : NULL;
    Bytes text = file;
    Object *model = import_check_text(mitsuba->import, path, &text) && strstr(text.data, "usemtl")
                        ? read_model(shape, path, text)
                        : NULL;
    free(file.data);
    MapValue *entry = is_shared ? map_insert(&mitsuba->meshes, &path, sizeof path) : &(MapValue){0};
    if (entry)
        entry->pointer = model;
    else
        report_set_no_memory(mitsuba->report);
    return model;
}

static Object *obj(const Element *shape, MeshSource *source) {
    plugin_ignore(shape, "collapse load_materials");
    Object *model = has_one_material(shape) ? NULL : find_model(shape);
    return model ? repeat(shape, model, NULL, plugin_pose(shape, "to_world").transform)
                 : mesh(shape, source);
}

// Quadrics.

static Object *cylinder(const Element *shape, MeshSource *source) {
    Vec3 start = plugin_vec3(shape, "p0", vec3(0, 0, 0));
    Vec3 axis = vec3_sub(plugin_vec3(shape, "p1", vec3(0, 0, 1)), start);
    double radius = plugin_number(shape, "radius", 1);
    Transform own = transform_compose(mitsuba_frame_around(vec3_normalize(axis), start),
                                      transform_scale(vec3(radius, radius, vec3_length(axis))));
    Transform transform = transform_compose(plugin_pose(shape, "to_world").transform, own);
    return place_mesh(shape, source, transform, read_options(shape, &transform));
}

// An exact sphere's front is its outside, so one that must scatter as if it faced inward needs
// triangles. In Mitsuba 3, a mirroring transform turns a sphere inside out.
static Object *sphere(const Element *shape, MeshSource *source) {
    Vec3 center = plugin_vec3(shape, "center", vec3(0, 0, 0));
    double radius = plugin_number(shape, "radius", 1);
    Transform pose =
        transform_compose(plugin_pose(shape, "to_world").transform, transform_translate(center));
    if (radius <= 0) {
        element_warning(shape, "a sphere whose radius is not above 0 is left out");
        plugin_ignore_all(shape);
        return NULL;
    }
    MeshOptions options = read_options(shape, &pose);
    options.is_reversed ^= options.is_mirrored && !shape->is_legacy;
    Appearance appearance = mitsuba_appearance(shape);
    appearance.is_reversed = options.is_reversed;
    Material material = mitsuba_material(shape, appearance);
    if (options.is_reversed && material.is_sided)
        return place_mesh(shape, source,
                          transform_compose(pose, transform_scale(vec3(radius, radius, radius))),
                          options);
    // Mitsuba's poles are on z, and its u starts at +x.
    Transform turn =
        transform_from_axes(vec3(0, -1, 0), vec3(0, 0, 1), vec3(-1, 0, 0), vec3(0, 0, 0));
    Object *exact = material.object ? plugin_create(shape, KIND_SHAPE, "sphere") : NULL;
    return exact && object_set_number(exact, "radius", radius)
               ? place(shape, exact, material.object, transform_compose(pose, turn))
               : NULL;
}

// Curves.

static Object *curves(const Element *shape, __attribute__((unused)) MeshSource *source) {
    Material material = mitsuba_material(shape, mitsuba_appearance(shape));
    if (!material.object) {
        plugin_ignore_all(shape);
        return NULL;
    }
    Object *object = mitsuba_curves(shape);
    return object ? place(shape, object, material.object, transform_identity()) : NULL;
}

// Groups.

static Object *group(const Element *shape, __attribute__((unused)) MeshSource *source) {
    Mitsuba *mitsuba = shape->mitsuba;
    ObjectList members = {0};
    for (Element *child = shape->first; child && report_ok(mitsuba->report); child = child->next) {
        Element *member = plugin_take(child, TAG_SHAPE);
        Object *object = member ? mitsuba_shape(member) : NULL;
        if (object && !list_push(&members, object))
            report_set_no_memory(mitsuba->report);
    }
    Object *object = members.count > 0 ? plugin_create(shape, KIND_SHAPE, "group") : NULL;
    bool ok = object && object_set_objects(object, "objects", members.items, members.count) &&
              (!plugin_is(shape, "shapegroup") ||
               scene_list(mitsuba->scene, SECTION_SHAPES, object, shape->id));
    list_free(&members);
    return ok ? object : NULL;
}

static Object *instance(const Element *shape, __attribute__((unused)) MeshSource *source) {
    Element *of = plugin_child(shape, TAG_SHAPE);
    if (!of) {
        element_error(shape, "an instance needs a <ref> to a shapegroup");
        return NULL;
    }
    return repeat(shape, mitsuba_shape(of), NULL, plugin_pose(shape, "to_world").transform);
}

typedef struct {
    const char *name;
    Object *(*build)(const Element *shape, MeshSource *source); // NULL where it is left out.
    MeshSource *source;
} ShapeType;

Object *mitsuba_shape(Element *shape) {
    static const ShapeType types[] = {
        {"obj", obj, read_polygons},
        {"ply", mesh, read_polygons},
        {"serialized", mesh, mitsuba_serialized},
        {"rectangle", mesh, mitsuba_rectangle},
        {"cube", mesh, mitsuba_cube},
        {"disk", mesh, mitsuba_disk},
        {"cylinder", cylinder, mitsuba_cylinder},
        {"sphere", sphere, mitsuba_sphere},
        {"shapegroup", group},
        {"merge", group},
        {"instance", instance},
        {"bsplinecurve", curves},
        {"linearcurve", curves},
        {"hair", curves},
        {"sdfgrid"},
        {"ellipsoids"},
        {"ellipsoidsmesh"},
        {"heightfield"},
        {"deformable"},
    };
    const ShapeType *type = shape->is_built ? NULL : plugin_choose(shape, types);
    if (!type || !plugin_enter(shape))
        return shape->object;
    if (type->build) {
        shape->object = type->build(shape, type->source);
        plugin_ignore(shape, "silhouette_sampling_weight");
        plugin_finish(shape);
    } else {
        element_warning(shape, "the shape '%s' is left out", type->name);
    }
    plugin_leave(shape);
    return shape->object;
}
