#include "formats/vdb/vdb.h"

#include <string.h>

#include "scene/setting_types.h"
#include "voxels/volume_file.h"

typedef struct {
    const char *density, *temperature; // The latter may be NULL.
} GridNames;

static bool is_shown(const GridEntry *grid, GridNames names) {
    return strcmp(grid->name, names.density) == 0 ||
           (names.temperature && strcmp(grid->name, names.temperature) == 0);
}

static bool has_given_material(const Import *import) {
    return !import->is_whole_scene &&
           (object_has(import->options, "material") || object_has(import->options, "materials"));
}

// It lies along the axes of the first grid. A medium that the user gives may show any of them.
static Object *make_box(Import *import, const VolumeFile *file, GridNames names) {
    bool holds_all = has_given_material(import);
    Transform frame = transform_identity();
    Box box = box_empty();
    for (const GridEntry *grid = file->grids.items; grid < file->grids.items + file->grids.count;
         grid++) {
        if (!grid_has_values(grid) || !(holds_all || is_shown(grid, names)))
            continue;
        frame = box_is_empty(box) ? grid->placement : frame;
        Transform to_frame = transform_compose(transform_inverse(&frame), grid->placement);
        box = box_union(box, transform_box(&to_frame, box_padded(grid->bounds, 1)));
    }
    if (box_is_empty(box)) {
        if (import->is_whole_scene)
            report_warning(file->report, file->where,
                           "the grids are empty, so there is nothing to see");
        box = box_padded((Box){0}, 0.5);
    }
    Object *shape = object_create(import->scene, KIND_SHAPE, "box");
    object_set_vec3(shape, "size", box_size(box));
    object_set_transform(shape, "transform",
                         transform_compose(frame, transform_translate(box_center(box))));
    return shape;
}

// The soot of a fire is darker than other smoke.
static Object *make_material(Import *import, GridNames names, bool burns) {
    Scene *scene = import->scene;
    double albedo = burns ? 0.5 : 0.65;
    Object *medium = object_create(scene, KIND_MEDIUM, "grid");
    object_set_text(medium, "path", import->path);
    object_set_text(medium, "density_grid", names.density);
    if (names.temperature)
        object_set_text(medium, "temperature_grid", names.temperature);
    object_set_text(medium, "density", "auto");
    object_set_number(medium, "scattering", albedo);
    object_set_number(medium, "absorption", 1 - albedo);
    if (import->is_whole_scene)
        scene_list(scene, SECTION_MEDIA, medium, "smoke");
    else
        object_set_number(medium, "follow_file", true);
    Object *material = object_create(scene, KIND_MATERIAL, "volume");
    return object_set_object(material, "medium", medium)
               ? import_material(import, material, "smoke")
               : NULL;
}

// Light adds nothing to a white backdrop, so a fire stands on a dark floor, which it lights. Any
// backdrop that the user then asks for takes the floor's place.
static void darken_studio(Scene *scene) {
    Object *stage = scene->slots[SLOT_STAGE], *image = scene->slots[SLOT_IMAGE];
    if (!scene->slots[SLOT_ENVIRONMENT]) {
        scene->slots[SLOT_ENVIRONMENT] = object_create(scene, KIND_ENVIRONMENT, "studio");
        object_set_number(scene->slots[SLOT_ENVIRONMENT], "strength", 0.35);
    }
    if (!object_has(stage, "ground")) {
        object_set_text(stage, "ground", "auto");
        object_set_number(stage, "ground_color", 0.08);
    }
    if (!object_has(image, "background"))
        object_set_number(image, "background", 0);
}

static bool place_volume(Import *import, const VolumeFile *file) {
    GridNames names = {volume_guess_density(file), volume_guess_temperature(file)};
    if (!names.density)
        return false;
    bool burns = false;
    if (names.temperature && !has_given_material(import) &&
        !volume_find_fire(file, names.temperature, &burns))
        return false;
    if (burns && import->is_whole_scene)
        darken_studio(import->scene);
    Object *box = make_box(import, file, names), *material = make_material(import, names, burns);
    return material && object_set_object(box, "material", material) &&
           import_shape(import, box, NULL);
}

bool vdb_read(Import *import) {
    VolumeFile file = {import->bytes, {import->path}, import->scene->report};
    bool ok =
        (is_volume_file(file.bytes) || import_check_text(import, import->path, &import->bytes)) &&
        volume_list(&file) && place_volume(import, &file);
    list_free(&file.grids);
    return ok;
}
