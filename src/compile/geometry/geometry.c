#include "compile/geometry/geometry.h"

#include "compile/geometry/backs.h"
#include "compile/geometry/flatten.h"
#include "compile/geometry/repeats.h"
#include "scene/setting_types.h"

static bool has_area(const Mesh *mesh) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = mesh_corner(mesh, i, c);
        Vec3 across =
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        if (vec3_dot(across, across) > 0)
            return true;
    }
    return false;
}

static bool has_surface(const Layout *layout) {
    for (size_t i = 0; i < layout->prototypes.count; i++) {
        const PieceList *pieces = &layout->prototypes.items[i];
        for (size_t j = 0; j < pieces->count; j++)
            if (!pieces->items[j].mesh || has_area(pieces->items[j].mesh))
                return true;
    }
    return layout->planes.count > 0;
}

static Vec3 find_way_out(const Layout *layout, const World *world) {
    Vec3 sum = {0};
    for (size_t i = 0; i < layout->planes.count; i++) {
        const Piece *plane = &layout->planes.items[i];
        if (!(layout->materials->records.items[plane->material].flags &
              (ENCLOSES_MEDIUM | IS_SOLID)))
            continue;
        Vec3 normal = vec3_cross(transform_column(plane->transform, 2),
                                 transform_column(plane->transform, 0));
        sum = vec3_add(sum,
                       vec3_normalize(vec3_scale(normal, transform_determinant(plane->transform))));
    }
    Vec3 way = vec3_length(sum) > 0.5 ? vec3_normalize(sum) : transform_column(&world->stage, 1);
    // A little askew, so that it does not run along the edges of a tidy scene.
    return vec3_normalize(vec3_add(way, vec3(0.0137, 0.0213, 0.0291)));
}

static Box reserved_box(const Object *stage) {
    Box box = box_empty();
    for (const char *const *name = (const char *[]){"low", "high", NULL}; *name; name++)
        if (object_has(stage, *name))
            box = box_union(box, (Box){object_vec3(stage, *name), object_vec3(stage, *name)});
    return box;
}

static void read_stage(const Object *stage, World *world) {
    world->reserved = reserved_box(stage);
    world->stage =
        object_word(stage, "up") == UP_Z
            ? transform_from_axes(vec3(1, 0, 0), vec3(0, 0, 1), vec3(0, -1, 0), vec3(0, 0, 0))
            : transform_identity();
}

static Digest digest_members(Digest seed, const ObjectList *section) {
    return digest_bytes(digest_number(seed, section->count), section->items,
                        section->count * sizeof(Object *));
}

// All that geometry depends on, but for materials.
static Digest digest_inputs(const GeometryStage *stage, const Scene *scene, const World *world) {
    Digest digest = digest_number(scene->revisions[KIND_SHAPE], scene_ground(scene));
    digest = digest_number(digest, stage->minds_lights ? scene->revisions[KIND_LIGHT] : 0);
    digest = digest_of(digest_of(digest, world->stage), world->reserved);
    return digest_members(digest_members(digest, &scene->sections[SECTION_OBJECTS]),
                          &scene->sections[SECTION_LIGHTS]);
}

// Adds materials as the last layout did, for as long as they come out as they did then. A new
// layout would ask for the same ones up to that point, so it can go on from there.
static bool has_same_materials(const MaterialUses *uses, MaterialBuilder *materials,
                               Report *report) {
    for (size_t i = 0; i < uses->count; i++) {
        const MaterialUse *use = &uses->items[i];
        uint32_t number;
        bool is_added = use->material
                            ? materials_add(materials, use->material, use->file_pose, &number)
                            : materials_add_for_splats(materials, report, &number);
        if (!is_added || number != use->number ||
            (materials->records.items[number].flags ^ use->flags) & GEOMETRY_FLAGS)
            return false;
    }
    return true;
}

// Adds its material, and to a layout that is not NULL its plane.
static bool add_ground(const Scene *scene, MaterialBuilder *materials, Layout *layout) {
    const Object *stage = scene->slots[SLOT_STAGE];
    Ground ground = scene_ground(scene);
    if (ground == GROUND_NONE)
        return true;
    Piece plane = {0};
    int32_t flags = ground == GROUND_SHADOW ? IS_GROUND | HIDES_BACK : HIDES_BACK;
    return materials_add_matte(materials, object_vec3(stage, "ground_color"), flags, scene->report,
                               &plane.material) &&
           (!layout || list_push(&layout->planes, plane) || report_no_memory(scene->report));
}

static bool lay_out(GeometryStage *stage, Scene *scene, uint32_t default_material, Pool *pool,
                    Layout *layout, World *world) {
    if (!layout_build(scene, default_material, layout) ||
        !dicing_run(&stage->dicing, layout, scene, world, pool))
        return false;
    if (!backs_find(layout) || !repeats_instance(layout))
        return report_no_memory(scene->report);
    stage->has_shapes =
        layout->prototypes.items[0].count + layout->instances.count + layout->planes.count > 0;
    stage->has_surface = stage->has_shapes && has_surface(layout);
    if (!add_ground(scene, layout->materials, layout) ||
        !flatten(layout, pool, scene->report, &stage->sources, world))
        return false;
    world->way_out = find_way_out(layout, world);
    return true;
}

bool geometry_update(GeometryStage *stage, Scene *scene, MaterialBuilder *materials, Pool *pool,
                     World *world) {
    uint32_t default_material;
    if (!materials_add_matte(materials, vec3(0.7, 0.7, 0.7), 0, scene->report, &default_material))
        return false;
    read_stage(scene->slots[SLOT_STAGE], world);
    if (stage->sources.storage && digest_inputs(stage, scene, world) == stage->inputs &&
        dicing_is_current(&stage->dicing, scene, &world->settings, materials->textures.cache,
                          pool) &&
        has_same_materials(&stage->uses, materials, scene->report))
        return add_ground(scene, materials, NULL);

    Layout layout = {materials, &stage->cache, &stage->movers};
    bool ok =
        report_ok(scene->report) && lay_out(stage, scene, default_material, pool, &layout, world);
    material_uses_free(&stage->uses);
    list_free(&stage->lights);
    list_free(&stage->movers.objects);
    stage->minds_lights = layout.minds_lights;
    stage->inputs = digest_inputs(stage, scene, world);
    stage->uses = layout.uses;
    stage->lights = layout.lights;
    stage->movers = layout.movers;
    layout.movers = (Movers){0};
    layout.uses = (MaterialUses){0};
    layout.lights = (PlacedLights){0};
    layout_free(&layout);
    cache_sweep(&stage->cache);
    return ok;
}

void geometry_free(GeometryStage *stage) {
    material_uses_free(&stage->uses);
    list_free(&stage->lights);
    list_free(&stage->movers.objects);
    list_free(&stage->dicing.displaced);
    buffer_release(&stage->sources);
    cache_free(&stage->cache);
    *stage = (GeometryStage){0};
}
