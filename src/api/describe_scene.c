#include "api/metadata.h"
#include "api/scene.h"
#include "formats/reading.h"

static json_t *list_of_texts(const TextList *texts) {
    json_t *list = json_array();
    for (size_t i = 0; i < texts->count; i++)
        list = json_with_item(list, json_text(texts->items[i]));
    return list;
}

// The names of the animations or the variants of all files, in the order that they were read.
static json_t *list_offered(const Scene *scene, bool are_variants) {
    json_t *list = json_array();
    for (const Reading *file = owner_of(scene)->loader.readings; list && file; file = file->next) {
        json_t *own = list_of_texts(are_variants ? &file->variant_names : &file->animation_names);
        bool ok = own && json_array_extend(own, list) == 0;
        json_decref(list);
        if (!ok)
            json_decref(own);
        list = ok ? own : NULL;
    }
    return list;
}

// The world has trees only once it has been rendered, and a description must not depend on that.
static size_t bytes_without_trees(const World *world) {
    World bare = *world;
    bare.bvh = (Bvh){0};
    return world_bytes(&bare);
}

typedef struct {
    json_int_t triangles, spheres, strands, splats;
} Counts;

static void count_prototype(const Geometry *geometry, const Prototype *prototype, json_int_t copies,
                            Counts *counts) {
    counts->triangles += copies * prototype->triangle_count;
    for (uint32_t i = 0; i < prototype->sphere_count; i++) {
        Knot knot =
            knot_of(geometry, (uint32_t)geometry->triangles.count + prototype->first_sphere + i);
        counts->spheres += knot & KNOT_OF_CURVE ? 0 : copies;
        counts->strands += knot & KNOT_FIRST ? copies : 0;
    }
}

// With every instance's. False when memory is out.
static bool count_primitives(const World *world, Counts *counts) {
    const Geometry *geometry = &world->geometry;
    json_int_t *copies = calloc(geometry->prototypes.count, sizeof *copies);
    if (!copies)
        return false;
    copies[0] = 1;
    for (size_t i = 0; i < geometry->instances.count; i++)
        copies[geometry->instances.items[i].prototype]++;
    *counts = (Counts){-(json_int_t)world->plane_triangles};
    for (size_t i = 0; i < geometry->prototypes.count; i++)
        count_prototype(geometry, &geometry->prototypes.items[i], copies[i], counts);
    for (size_t i = 0; i < world->splats.placed.count; i++) {
        size_t sphere = world->splats.placed.items[i].first_primitive - geometry->triangles.count;
        counts->splats += world->parts.items[geometry->sphere_parts.items[sphere]].primitive_count;
    }
    free(copies);
    return true;
}

static json_t *describe(const Scene *scene, const World *world) {
    const Geometry *geometry = &world->geometry;
    Counts counts;
    if (!count_primitives(world, &counts))
        return NULL;
    const ObjectList *sections = scene->sections;
    size_t bytes = bytes_without_trees(world);
    return json_pack("{sI sI sI sI sI sI sI sI sI sI s{so so} so so so so sI s{so so}}", "objects",
                     (json_int_t)sections[SECTION_OBJECTS].count, "triangles", counts.triangles,
                     "spheres", counts.spheres, "strands", counts.strands, "splats", counts.splats,
                     "instances", (json_int_t)geometry->instances.count, "materials",
                     (json_int_t)world->materials.object_count, "textures",
                     (json_int_t)world->textures.images.count, "lights",
                     (json_int_t)world->light_count, "lamps", (json_int_t)world->emitter_count,
                     "bounds", "low", json_vec3(vec3_add(world->bounds.low, world->origin)), "high",
                     json_vec3(vec3_add(world->bounds.high, world->origin)), "cameras",
                     describe_names(&sections[SECTION_CAMERAS], 0), "animations",
                     list_offered(scene, false), "variants", list_offered(scene, true), "files",
                     list_of_texts(&scene->files), "memory_bytes", (json_int_t)bytes, "names",
                     "objects", describe_names(&sections[SECTION_OBJECTS], 0), "materials",
                     describe_names(&sections[SECTION_MATERIALS], world->materials.id_count));
}

ir_status ir_scene_describe(ir_scene *scene, const char **json) {
    ir_context *context = scene_begin(scene);
    const World *world;
    *json = NULL;
    if (!engine_start(&context->engine, scene->report) || !scene_update_files(scene) ||
        !(world = scene_world(scene, false)))
        return context_status(context);
    json_t *description = describe(scene, world);
    if (json_object_set_new(description, "animation_seconds",
                            json_real(readings_seconds(&owner_of(scene)->loader)))) {
        json_decref(description);
        description = NULL;
    }
    return context_give_json(context, description, json);
}

ir_status ir_describe_variants(ir_context *context, const char *path, const char **json) {
    Scene *scene = scene_create(context_begin(context));
    *json = NULL;
    TextList names = {0};
    if (scene) {
        scene->confinement = &context->confinement;
        scene->importers = &context->importers;
        if (formats_list_variants(scene, path, &names) && report_ok(scene->report))
            context_give_json(context, list_of_texts(&names), json);
    }
    list_free(&names);
    scene_destroy(scene);
    return context_status(context);
}
