// Meshes as shapes, and their nodes as instances. What the file shares stays shared.
#include <string.h>

#include "formats/gltf/geometry.h"
#include "formats/gltf/node.h"

typedef struct {
    Object *shape; // NULL where there is nothing to draw.
    Box bounds;
    Mappings materials; // Those of the shape, if it is one primitive.
    bool is_read;
} Part;

// A primitive whose vertices change with the pose.
typedef struct Limb {
    struct Limb *next;
    const json_t *primitive;
    UvSets uv_sets;
    Geometry geometry;
} Limb;

// A mesh as one node has it.
struct Figure {
    Deformation deformation;
    Transform frame;
    bool is_pliable; // It has a skin or animated weights, and so vertices of its own.
    Limb *limbs;
    Object **copies; // From EXT_mesh_gpu_instancing.
    size_t copy_count;
    Box bounds; // In its frame, around all the copies.
    Object *instance;
};

static bool bend(Gltf *gltf, Limb *limb, const Deformation *deformation, Box *bounds) {
    Geometry *geometry = &limb->geometry;
    if (!gltf_read_vertices(gltf, limb->primitive, limb->uv_sets, deformation, geometry) ||
        (deformation->joints && !gltf_skin_vertices(gltf, limb->primitive, deformation, geometry)))
        return false;
    for (size_t i = 0; i < geometry->vertex_count; i++)
        *bounds = box_grow(*bounds, vec3_load(geometry->arrays[VERTEX_POSITION] + 3 * i));
    return true;
}

static bool read_primitive(Gltf *gltf, const json_t *primitive, UvSets uv_sets, Mappings materials,
                           Figure *figure, Part *part) {
    *part = (Part){.bounds = box_empty(), .materials = materials, .is_read = true};
    Limb *limb = gltf_alloc(gltf, 1, sizeof *limb);
    if (!limb)
        return false;
    *limb = (Limb){figure->limbs, primitive, uv_sets};
    const Geometry *geometry = &limb->geometry;
    if (!gltf_read_faces(gltf, primitive, &limb->geometry) || geometry->face_count == 0 ||
        !bend(gltf, limb, &figure->deformation, &part->bounds))
        return gltf_ok(gltf);
    if (figure->is_pliable)
        figure->limbs = limb;
    if (geometry->corners == 3)
        geometry_share(geometry, part->shape = object_create(gltf->scene, KIND_SHAPE, "mesh"));
    else
        part->shape = gltf_wire(gltf, geometry, &figure->frame);
    return variants_link(gltf->variants, (VariantLinks){part->shape, materials}) && gltf_ok(gltf);
}

// Exporters repeat a primitive for each material that it is seen in. This finds the part that all
// with the same accessors share. NULL after an error.
static Part *shared_part(Gltf *gltf, const json_t *primitive, UvSets uv_sets) {
    json_t *identity =
        json_pack("[O?O?O?iII]", gltf_get(primitive, "attributes"), gltf_get(primitive, "indices"),
                  gltf_get(primitive, "mode"), uv_sets.count, (json_int_t)uv_sets.numbers[0],
                  (json_int_t)uv_sets.numbers[1]);
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    MapValue *known = key ? map_insert(&gltf->parts, key, strlen(key)) : NULL;
    free(key);
    json_decref(identity);
    if (!known) {
        report_set_no_memory(gltf->scene->report);
        return NULL;
    }
    if (!known->pointer)
        known->pointer = gltf_alloc(gltf, 1, sizeof(Part));
    return known->pointer;
}

static Object *instance_of(Gltf *gltf, Object *shape) {
    Object *instance = object_create(gltf->scene, KIND_SHAPE, "instance");
    return object_set_object(instance, "of", shape) ? instance : NULL;
}

static bool get_part(Gltf *gltf, const json_t *primitive, UvSets uv_sets, Mappings materials,
                     Figure *figure, Part *part) {
    if (figure->is_pliable || figure->deformation.weights ||
        gltf_extension(gltf, primitive, "KHR_draco_mesh_compression"))
        return read_primitive(gltf, primitive, uv_sets, materials, figure, part);
    Part *shared = shared_part(gltf, primitive, uv_sets);
    if (!shared ||
        (!shared->is_read && !read_primitive(gltf, primitive, uv_sets, materials, figure, shared)))
        return false;
    *part = *shared;
    if (!part->shape || mappings_equal(part->materials, materials))
        return true;
    part->shape = instance_of(gltf, part->shape);
    return variants_link(gltf->variants, (VariantLinks){part->shape, materials});
}

// The sets of texture coordinates that a primitive's variants need, with as few meshes as will do.
enum { MOST_UV_LAYOUTS = 8 };
typedef struct {
    UvSets items[MOST_UV_LAYOUTS];
    size_t count;
} UvLayouts;

// The position of the layout that serves a material, which is added or extended if need be.
static size_t find_uv_layout(Gltf *gltf, UvLayouts *layouts, UvSets wanted) {
    for (size_t i = 0; i < layouts->count; i++) {
        UvSets *known = &layouts->items[i];
        if (known->numbers[0] == wanted.numbers[0] &&
            (known->count < 2 || wanted.count < 2 || known->numbers[1] == wanted.numbers[1])) {
            *known = wanted.count > known->count ? wanted : *known;
            return i;
        }
    }
    if (layouts->count == MOST_UV_LAYOUTS) {
        gltf_warning(gltf,
                     "a primitive's variants choose their texture coordinates in more than %d "
                     "ways; the rest use those of its own material",
                     MOST_UV_LAYOUTS);
        return 0;
    }
    layouts->items[layouts->count] = wanted;
    return layouts->count++;
}

// Nearly always, one mesh serves all variants. Otherwise an instance switches between several.
static bool get_primitive(Gltf *gltf, const json_t *primitive, Figure *figure, Part *part) {
    const PrimitiveMaterials *read = gltf_primitive_materials(gltf, primitive);
    if (!read)
        return false;
    Mappings materials = read->mappings;
    UvLayouts layouts = {0};
    for (size_t i = 0; i < materials.count; i++)
        find_uv_layout(gltf, &layouts, read->uv_sets[i]);
    if (layouts.count == 1)
        return get_part(gltf, primitive, layouts.items[0], materials, figure, part);

    Object *meshes[MOST_UV_LAYOUTS] = {0};
    for (size_t i = 0; i < layouts.count; i++) {
        if (!get_part(gltf, primitive, layouts.items[i], (Mappings){materials.items, 1}, figure,
                      part) ||
            !(meshes[i] = part->shape))
            return gltf_ok(gltf);
    }
    Mapping *of = gltf_new_mappings(gltf, materials.count);
    if (!of)
        return false;
    for (size_t i = 0; i < materials.count; i++)
        of[i] = (Mapping){materials.items[i].variant,
                          meshes[find_uv_layout(gltf, &layouts, read->uv_sets[i])]};
    part->shape = instance_of(gltf, meshes[0]);
    return variants_link(gltf->variants,
                         (VariantLinks){part->shape, materials, {of, materials.count}});
}

static bool read_mesh(Gltf *gltf, const json_t *json, Figure *figure, Part *mesh) {
    *mesh = (Part){.bounds = box_empty(), .is_read = true};
    const json_t *primitives = gltf_objects(gltf, json, "primitives");
    Object **shapes = gltf_alloc(gltf, json_array_size(primitives), sizeof(Object *));
    if (!shapes)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        Part part = {0};
        if (!get_primitive(gltf, json_array_get(primitives, i), figure, &part))
            return false;
        if (part.shape)
            shapes[count++] = part.shape;
        mesh->bounds = box_union(mesh->bounds, part.bounds);
    }
    if (count > 1) {
        mesh->shape = object_create(gltf->scene, KIND_SHAPE, "group");
        return object_set_objects(mesh->shape, "objects", shapes, count);
    }
    mesh->shape = count == 1 ? shapes[0] : NULL;
    return gltf_ok(gltf);
}

// Exporters leave a skin on meshes with no joints, and mean those to follow their node.
static bool has_joints(const json_t *mesh) {
    const json_t *primitives = gltf_get(mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++)
        if (gltf_get(gltf_get(json_array_get(primitives, i), "attributes"), "JOINTS_0"))
            return true;
    return false;
}

static const json_t *skin_of(Gltf *gltf, const Node *node, const json_t *mesh) {
    const json_t *skin = gltf_link(gltf, node->json, "skin", "skins");
    return skin && has_joints(mesh) ? skin : NULL;
}

static bool find_deformation(Gltf *gltf, const Node *node, const json_t *mesh, Figure *figure) {
    Deformation *deformation = &figure->deformation;
    *deformation = (Deformation){node->weights, node->weight_count};
    if (!node->weights)
        gltf_read_weights(gltf, mesh, &deformation->weights, &deformation->weight_count);
    const json_t *skin = skin_of(gltf, node, mesh);
    if (skin)
        gltf_pose_skin(gltf, skin, transform_determinant(&node->world) < 0, deformation,
                       &figure->frame);
    return gltf_ok(gltf);
}

// A mesh is shared by the nodes that leave it in its default shape.
static bool get_mesh(Gltf *gltf, const Node *node, const json_t *json, Figure *figure, Part *mesh) {
    figure->is_pliable = skin_of(gltf, node, json) || node->morphs;
    Part *shared =
        figure->is_pliable || node->weights ? mesh : gltf_note(gltf, json, sizeof *shared);
    if (!shared || (!shared->is_read && !(find_deformation(gltf, node, json, figure) &&
                                          read_mesh(gltf, json, figure, shared))))
        return false;
    *mesh = *shared;
    return true;
}

// EXT_mesh_gpu_instancing: replaces the mesh by a group of its copies.
static bool multiply(Gltf *gltf, const json_t *attributes, Figure *figure, Object **shape) {
    const Accessor *accessors[] = {gltf_accessor(gltf, attributes, "TRANSLATION", 3, 3),
                                   gltf_accessor(gltf, attributes, "ROTATION", 4, 4),
                                   gltf_accessor(gltf, attributes, "SCALE", 3, 3)};
    const Accessor *last = NULL;
    for (size_t i = 0; i < COUNT_OF(accessors); i++) {
        if (last && accessors[i] && accessors[i]->count != last->count)
            return gltf_error(gltf, attributes, "they must all have the same count");
        last = accessors[i] ? accessors[i] : last;
    }
    Object **copies = last ? gltf_alloc(gltf, last->count, sizeof(Object *)) : NULL;
    if (!copies)
        return gltf_ok(gltf);
    for (size_t copy = 0; copy < last->count; copy++) {
        Pose pose = POSE_AT_REST;
        double *parts[] = {pose.translation, pose.rotation, pose.scale};
        for (size_t i = 0; i < COUNT_OF(accessors); i++)
            if (accessors[i])
                accessor_read(accessors[i], copy, parts[i]);
        Transform transform = pose_transform(&pose);
        copies[copy] = instance_of(gltf, *shape);
        if (!gltf_check_transform(gltf, attributes, &transform) ||
            !object_set_transform(copies[copy], "transform", transform))
            return false;
    }
    figure->copies = copies;
    figure->copy_count = last->count;
    *shape = object_create(gltf->scene, KIND_SHAPE, "group");
    return object_set_objects(*shape, "objects", copies, last->count) && gltf_ok(gltf);
}

static void set_bounds(Figure *figure, Box of_mesh) {
    figure->bounds = figure->copies ? box_empty() : of_mesh;
    for (size_t i = 0; figure->copies && i < figure->copy_count; i++) {
        Transform transform = object_transform(figure->copies[i], "transform");
        figure->bounds = box_union(figure->bounds, transform_box(&transform, of_mesh));
    }
}

static bool stand(Gltf *gltf, const Figure *figure) {
    double numbers[12];
    memcpy(numbers, figure->frame.m, sizeof numbers);
    gltf->bounds = box_union(gltf->bounds, transform_box(&figure->frame, figure->bounds));
    return gltf_drive(gltf, figure->instance, "transform", numbers, COUNT_OF(numbers));
}

bool gltf_place_mesh(Gltf *gltf, Node *node) {
    const json_t *json = gltf_link(gltf, node->json, "mesh", "meshes");
    const json_t *instancing = gltf_extension(gltf, node->json, "EXT_mesh_gpu_instancing");
    Figure *figure = json ? gltf_alloc(gltf, 1, sizeof *figure) : NULL;
    if (!figure)
        return gltf_ok(gltf);
    figure->frame = node->world;
    Part mesh = {0};
    if (!get_mesh(gltf, node, json, figure, &mesh) || !mesh.shape ||
        !multiply(gltf, gltf_object(gltf, instancing, "attributes"), figure, &mesh.shape))
        return gltf_ok(gltf);
    set_bounds(figure, mesh.bounds);
    figure->instance = instance_of(gltf, mesh.shape);
    node->figure = figure;
    const char *name = gltf_text(gltf, node->json, "name", gltf_text(gltf, json, "name", NULL));
    return import_shape(gltf->import, figure->instance, name) && stand(gltf, figure) &&
           gltf_ok(gltf);
}

// Another pose.

static bool same_deformation(const Deformation *a, const Deformation *b) {
    bool is_same = a->weight_count == b->weight_count;
    for (size_t i = 0; is_same && i < a->weight_count; i++)
        is_same = a->weights[i] == b->weights[i];
    for (size_t i = 0; is_same && i < a->joint_count; i++)
        is_same = same_transform(&a->joints[i], &b->joints[i]);
    return is_same;
}

static bool bend_limbs(Gltf *gltf, const Node *node, Figure *figure) {
    Deformation before = figure->deformation;
    if (!find_deformation(gltf, node, gltf_link(gltf, node->json, "mesh", "meshes"), figure))
        return false;
    if (gltf->is_posed && same_deformation(&before, &figure->deformation))
        return true;
    Box bounds = box_empty();
    for (Limb *limb = figure->limbs; limb; limb = limb->next)
        if (!bend(gltf, limb, &figure->deformation, &bounds))
            return false;
    set_bounds(figure, bounds);
    gltf->has_moved = true;
    return true;
}

bool gltf_pose_mesh(Gltf *gltf, const Node *node) {
    Figure *figure = node->figure;
    Transform before = figure->frame;
    figure->frame = node->world;
    if (figure->is_pliable && !bend_limbs(gltf, node, figure))
        return false;
    gltf->has_moved |= !same_transform(&before, &figure->frame);
    return stand(gltf, figure);
}
