// Scenes, and the objects that are added to them, found in them and removed from them.
#include "api/scene.h"

#include "base/system.h"

ir_context *scene_begin(Scene *scene) {
    ir_context *context = owner_of(scene)->context;
    scene->at = NOWHERE;
    context_begin(context);
    return context;
}

static void collect_if_due(Scene *scene) {
    if (heap_is_due(scene))
        formats_collect(&owner_of(scene)->loader);
}

ir_status scene_end(Scene *scene) {
    collect_if_due(scene);
    return context_status(owner_of(scene)->context);
}

bool scene_update_files(Scene *scene) {
    SceneOwner *owner = owner_of(scene);
    Engine *engine = &owner->context->engine;
    if (!undo_check_closed(scene))
        return false;
    return !formats_has_work(&owner->loader) ||
           (engine_start(engine, scene->report) && formats_refresh(&owner->loader, engine->pool));
}

bool scene_update_files_if_closed(Scene *scene) {
    return scene->undo.depth > 0 || scene_update_files(scene);
}

const World *scene_world(Scene *scene, bool with_trees) {
    SceneOwner *owner = owner_of(scene);
    Pool *pool = owner->context->engine.pool;
    bool ok = compiler_run(&owner->compiler, scene, pool) &&
              (!with_trees || compiler_build_trees(&owner->compiler, pool, scene->report));
    return ok ? &owner->compiler.world : NULL;
}

ir_status ir_scene_create(ir_context *context, ir_scene **scene) {
    Report *report = context_begin(context);
    report_forget_warnings(report);
    SceneOwner *owner = malloc(sizeof *owner);
    *scene = owner ? scene_create(report) : NULL;
    if (*scene) {
        *owner = (SceneOwner){context, {*scene}};
        (*scene)->owner = owner;
        (*scene)->confinement = &context->confinement;
        (*scene)->importers = &context->importers;
    } else {
        free(owner);
        report_set_no_memory(report);
    }
    return context_status(context);
}

void ir_scene_destroy(ir_scene *scene) {
    if (!scene)
        return;
    SceneOwner *owner = owner_of(scene);
    formats_free(&owner->loader);
    compiler_free(&owner->compiler);
    scene_destroy(scene);
    free(owner);
}

void ir_scene_take_build(ir_scene *scene, ir_scene *other) {
    if (other)
        compiler_take_over(&owner_of(scene)->compiler, &owner_of(other)->compiler);
}

ir_status ir_scene_load(ir_scene *scene, const char *path) {
    ir_context *context = scene_begin(scene);
    SceneOwner *owner = owner_of(scene);
    double start = system_seconds();
    if (engine_start(&context->engine, scene->report))
        formats_load(&owner->loader, path, context->engine.pool);
    owner->load_seconds += system_seconds() - start;
    return scene_end(scene);
}

// Objects.

ir_status ir_scene_add(ir_scene *scene, const char *section, const char *type, const char *name,
                       ir_object **object) {
    scene_begin(scene);
    int list = heading_find(section_headings, SECTION_COUNT, section);
    int slot = heading_find(slot_headings, SLOT_COUNT, section);
    *object = NULL;
    if (list >= 0 && name && scene_named(scene, (Section)list, name)) {
        report_set_error(scene->report, NOWHERE, "there is already a '%s' in %s", name, section);
    } else if (list >= 0) {
        Object *member = object_create(scene, section_headings[list].kind, type);
        *object = scene_list(scene, (Section)list, member, name) ? member : NULL;
    } else if (slot == SLOT_CAMERA || slot == SLOT_ENVIRONMENT) {
        *object = object_create(scene, slot_headings[slot].kind, type);
        if (*object)
            scene_set_slot(scene, (Slot)slot, *object);
    } else {
        report_set_error(scene->report, NOWHERE,
                         "nothing can be added to '%s'; use objects, shapes, materials, textures, "
                         "media, lights, cameras, camera or environment",
                         section);
    }
    if (*object)
        heap_hold(*object);
    return scene_end(scene);
}

ir_status ir_scene_find(ir_scene *scene, const char *path, ir_object **object) {
    ir_context *context = scene_begin(scene);
    *object = scene_find(scene, path);
    if (*object)
        heap_hold(*object);
    return context_status(context);
}

ir_status ir_scene_find_all(ir_scene *scene, const char *path, ir_object **objects, size_t *count) {
    ir_context *context = scene_begin(scene);
    ObjectList found = {0};
    size_t room = *count;
    int section = heading_find(section_headings, SECTION_COUNT, path);
    const ObjectList *all = section >= 0 ? &scene->sections[section] : &found;
    *count = section >= 0 || scene_find_all(scene, path, &found) ? all->count : 0;
    for (size_t i = 0; i < *count && i < room; i++)
        heap_hold(objects[i] = all->items[i]);
    list_free(&found);
    return context_status(context);
}

ir_status ir_object_remove(ir_object *object) {
    if (!object)
        return IR_ERROR;
    Scene *scene = object->scene;
    scene_begin(scene);
    scene_remove(scene, object);
    return scene_end(scene);
}

void ir_object_release(ir_object *object) {
    if (!object)
        return;
    heap_let_go(object);
    collect_if_due(object->scene);
}

// The whole scene.

const char *ir_scene_next_input(const ir_scene *scene, const char *previous) {
    return path_list_next(&scene->inputs, previous);
}

ir_status ir_scene_begin_change(ir_scene *scene) {
    ir_context *context = scene_begin(scene);
    undo_begin(scene);
    return context_status(context);
}

void ir_scene_end_change(ir_scene *scene, int keep) {
    if (scene->undo.depth > 0)
        undo_end(scene, keep);
    collect_if_due(scene);
}

ir_status ir_scene_set(ir_scene *scene, const char *path, const char *value) {
    scene_begin(scene);
    formats_set(scene, path, value);
    return scene_end(scene);
}
