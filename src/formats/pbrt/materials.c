#include "formats/pbrt/materials.h"

#include "compile/spectrum/measured.h"
#include "formats/pbrt/mix.h"
#include "formats/pbrt/surfaces.h"

typedef struct {
    const char *name;
    const char *becomes;  // NULL for no surface.
    Surface *fill;        // NULL for that, and for a mix.
    const char *stand_in; // What it looks like, if not like itself.
} MaterialType;

#define LAYERS "layers that conserve energy"

static const MaterialType types[] = {
    {"diffuse", "diffuse", pbrt_diffuse},
    {"conductor", "metal", pbrt_conductor},
    {"dielectric", "glass", pbrt_dielectric},
    {"thindielectric", "glass", pbrt_thin_dielectric},
    {"coateddiffuse", "principled", pbrt_coated_diffuse},
    {"coatedconductor", "principled", pbrt_coated_conductor},
    {"diffusetransmission", "principled", pbrt_diffuse_transmission},
    {"mix", "mix"},
    {"interface"},
    {"subsurface", "principled", pbrt_subsurface},
    {"hair", "hair", pbrt_hair},
    {"measured", "diffuse", pbrt_measured, "matte grey"},
    // pbrt-v3's.
    {"matte", "diffuse", pbrt_matte},
    {"mirror", "metal", pbrt_mirror},
    {"metal", "metal", pbrt_metal},
    {"glass", "glass", pbrt_glass},
    {"plastic", "principled", pbrt_plastic, LAYERS},
    {"uber", "principled", pbrt_uber, LAYERS},
    {"substrate", "principled", pbrt_substrate, LAYERS},
    {"translucent", "principled", pbrt_translucent, LAYERS},
    {"disney", "principled", pbrt_disney, LAYERS},
    {"kdsubsurface", "principled", pbrt_subsurface},
    {"fourier", "diffuse", pbrt_measured, "matte grey"},
    {"none"},
    {""},
};

static void set_relief(const Statement *statement, Object *material) {
    const char *normal_map = statement_text(statement, "normalmap", "");
    const char *heights = statement_either(statement, "bumpmap", "displacement");
    Object *normals = *normal_map ? pbrt_image_texture(statement, normal_map) : NULL;
    if (normals) { // pbrt then ignores the heights.
        object_set_text(normals, "encoding", "linear");
        object_set_object(material, "normal", normals);
        object_set_number(material, "normal_right_handed", true);
        statement_ignore(statement, heights);
        return;
    }
    Input height = pbrt_float_input(statement, heights, 0);
    if (height.texture) {
        input_set(material, "bump", height);
        object_set_number(material, "bump_height", 1);
    }
}

// It multiplies the material's own opacity. In pbrt-v3, only an alpha of 0 cuts anything out.
static void apply_alpha(const Pbrt *pbrt, Object *material, Input alpha) {
    Input own = input_get(material, "alpha");
    if (pbrt->is_v3) {
        const double steep = 1e20; // A mix goes no further than an amount of 1.
        Input is_there = alpha.texture ? input_times(pbrt->scene, alpha, input_number(steep))
                                       : input_number(!input_is(alpha, 0));
        input_set(material, "alpha", input_mix(pbrt->scene, input_number(0), own, is_there));
    } else {
        input_set(material, "alpha", input_times(pbrt->scene, own, alpha));
    }
}

static void apply_finish(const Pbrt *pbrt, Object *material, Finish finish) {
    static const char *const sides[] = {"both", "front", "back"};
    if (!input_is(finish.emission, 0)) {
        input_set(material, "emission", finish.emission);
        object_set_text(material, "sides", sides[finish.sides]);
    }
    if (!input_is(finish.alpha, 1))
        apply_alpha(pbrt, material, finish.alpha);
    if (finish.has_color)
        input_set(material, "color", finish.color);
}

static bool has_param(const Object *material, const char *name) {
    return type_find_param(material->type, name);
}

static bool uses_uvs(const Object *material) {
    const Param *param;
    for (size_t i = 0; (param = type_param(material->type, i)); i++)
        if (param->kind == KIND_TEXTURE && object_link(material, param->name) &&
            !is_spectrum(object_link(material, param->name)))
            return true;
    return object_has(material, "anisotropy") || object_has(material, "coat_roughness_anisotropy");
}

static void build(const Definition *definition, Finish finish, PbrtMaterial *result) {
    const Statement *statement = definition->statement;
    const MaterialType *type = statement_choose(statement, "material type", types);
    if (!type || (!type->becomes && !finish.behind))
        return;
    Object *material = object_create(statement->pbrt->scene, KIND_MATERIAL,
                                     type->becomes ? type->becomes : "volume");
    if (!(result->object = material))
        return;
    if (finish.behind) {
        object_set_object(material, "medium", finish.behind);
        object_set_object(material, "outside_medium", finish.in_front);
    }
    if (!type->becomes) {
        result->object = import_material(statement->pbrt->import, material, definition->name);
        return;
    }
    // pbrt's microfacets scatter once, and its eta is the ratio at the interface.
    if (has_param(material, "multiscatter"))
        object_set_number(material, "multiscatter", false);
    if (has_param(material, "nested"))
        object_set_number(material, "nested", false);
    if (type->fill)
        type->fill(statement, material);
    else
        pbrt_fill_mix(statement, result);
    set_relief(statement, material);
    apply_finish(statement->pbrt, material, finish);
    if (type->stand_in) {
        statement_warning(statement, "the material \"%s\" is approximated by %s", type->name,
                          type->stand_in);
        statement_ignore_all(statement);
    }
    result->uses_uvs |= uses_uvs(material);
    result->is_sided |= object_has(material, "ior") || object_has(material, "bump") ||
                        object_has(material, "normal");
    if (statement_finish(statement))
        result->object = import_material(statement->pbrt->import, material, definition->name);
}

const PbrtMaterial *pbrt_material(const Statement *user, Definition *definition, Finish finish) {
    Pbrt *pbrt = user->pbrt;
    const struct { // It has no padding, so its bytes can be compared.
        const Definition *definition;
        Finish finish;
    } key = {definition, finish};
    MapValue *variant = map_insert(&pbrt->variants, &key, sizeof key);
    if (!variant) {
        report_set_no_memory(pbrt->report);
        return NULL;
    }
    if (!variant->pointer && report_ok(pbrt->report) && pbrt_enter(user, definition, "material")) {
        PbrtMaterial *material = pbrt_alloc(pbrt, 1, sizeof *material);
        if (material)
            build(definition, finish, material);
        variant->pointer = material;
        pbrt_leave(pbrt, definition);
        pbrt->scene->at = user->at;
    }
    return report_ok(pbrt->report) ? variant->pointer : NULL;
}
