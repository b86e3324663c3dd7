// The second pass: turns what the file describes into the scene's objects.
#include "formats/pbrt/pbrt.h"

#include "formats/pbrt/curves.h"
#include "formats/pbrt/lights.h"
#include "formats/pbrt/shapes.h"
#include "formats/pbrt/view.h"

static bool add_placements(Pbrt *pbrt, Placements placements, ObjectList *shapes);

static void make_group(Pbrt *pbrt, Definition *object) {
    for (const Placement *member = object->members.first; member; member = member->next)
        if (member->area_light)
            statement_warning(
                &member->statement,
                "this lamp is in an object: it lights the scene here, but not in pbrt");
    ObjectList members = {0};
    if (add_placements(pbrt, object->members, &members) && members.count > 0) {
        pbrt->scene->at = object->statement->at;
        object->group = object_create(pbrt->scene, KIND_SHAPE, "group");
        object_set_objects(object->group, "objects", members.items, members.count);
        scene_list(pbrt->scene, SECTION_SHAPES, object->group, object->name);
    }
    list_free(&members);
}

// NULL for an instance of an empty object, and after an error.
static Object *make_instance(Pbrt *pbrt, const Placement *placement) {
    Definition *object = placement->object;
    if (!object->is_built && pbrt_enter(&placement->statement, object, "object")) {
        make_group(pbrt, object);
        pbrt_leave(pbrt, object);
        pbrt->scene->at = placement->statement.at;
    }
    Object *group = object->group;
    Object *instance = group ? object_create(pbrt->scene, KIND_SHAPE, "instance") : NULL;
    if (!instance || !object_set_object(instance, "of", group) ||
        !object_set_name(instance, group->name))
        return NULL;
    return pbrt_place(&placement->statement, instance, transform_identity()) ? instance : NULL;
}

static bool add_placements(Pbrt *pbrt, Placements placements, ObjectList *shapes) {
    for (const Placement *p = placements.first; p && report_ok(pbrt->report); p = p->next) {
        pbrt->scene->at = p->statement.at;
        Object *shape = p->object ? make_instance(pbrt, p) : pbrt_shape(p);
        if (shape && !list_push(shapes, shape))
            return report_no_memory(pbrt->report);
    }
    return report_ok(pbrt->report);
}

bool pbrt_read(Import *import) {
    Pbrt pbrt = {import, import->scene, import->scene->report, .film_gain = 1};
    bool ok = pbrt_parse(&pbrt) && pbrt_read_shutter(&pbrt) &&
              (!import->is_whole_scene || pbrt_set_view(&pbrt)) && pbrt_add_lights(&pbrt) &&
              add_placements(&pbrt, pbrt.world, &import->shapes);
    for (int i = 0; i < TEXTURE_CLASSES; i++)
        map_free(&pbrt.textures[i]);
    map_free(&pbrt.materials);
    map_free(&pbrt.media);
    map_free(&pbrt.objects);
    map_free(&pbrt.variants);
    map_free(&pbrt.spectrum_files);
    map_free(&pbrt.spectra);
    map_free(&pbrt.image_files);
    list_free(&pbrt.lights);
    pbrt_free_curves(&pbrt);
    arena_free(&pbrt.arena);
    return ok;
}
