#include "formats/mitsuba/materials.h"

#include "formats/mitsuba/attributes.h"
#include "formats/mitsuba/inputs.h"
#include "formats/mitsuba/media.h"
#include "formats/mitsuba/surfaces.h"

// A new material, which the caller may change.
static Material build(Element *bsdf);

static bool has_param(const Object *material, const char *name) {
    return material && type_find_param(material->type, name);
}

static bool is_type(const Object *material, const char *type) {
    return material && strcmp(material->type->name, type) == 0;
}

// Mitsuba's microfacets scatter once, and its indices are ratios at the interface.
static Object *create(const Element *bsdf, const char *type) {
    Object *material = plugin_create(bsdf, KIND_MATERIAL, type);
    if (has_param(material, "multiscatter"))
        object_set_number(material, "multiscatter", false);
    if (has_param(material, "nested"))
        object_set_number(material, "nested", false);
    return material;
}

// BSDFs that hold one other.

static Material build_inner(const Element *bsdf) {
    Element *inner = plugin_child(bsdf, TAG_BSDF);
    if (!inner)
        element_error(bsdf, "'%.100s' needs a <bsdf> inside it", bsdf->type);
    Material material = inner ? build(inner) : (Material){0};
    bsdf->mitsuba->scene->at = bsdf->at;
    return material;
}

// Every surface has two sides here, but this one's back is the mirror image of its front.
static Material two_sided(const Element *bsdf) {
    size_t count = 0;
    for (Element *child = bsdf->first; child; child = child->next)
        count += plugin_take(child, TAG_BSDF) != NULL;
    if (count > 1)
        element_warning(bsdf, "both sides of a 'twosided' have its first BSDF");
    Material material = build_inner(bsdf);
    if (material.object &&
        (object_has(material.object, "normal") || object_has(material.object, "bump")))
        object_set_number(material.object, "relief_on_both_sides", true);
    return material;
}

static Material mask(const Element *bsdf) {
    Material material = build_inner(bsdf);
    Object *object = material.object;
    if (!object)
        return material;
    Input inner = {.texture = object_link(object, "alpha")};
    inner.value = mitsuba_grey(inner.texture ? 1 : object_number(object, "alpha")).value;
    Input opacity = mitsuba_input(bsdf, "opacity", 0.5);
    mitsuba_set(object, "alpha", mitsuba_times(object->scene, inner, opacity));
    return material;
}

// The texture may have any name.
static Material relief(const Element *bsdf) {
    Material material = build_inner(bsdf);
    Element *map = plugin_child(bsdf, TAG_TEXTURE);
    Object *texture = map ? mitsuba_value(map, false).texture : NULL;
    double height = plugin_number(bsdf, "scale", 1);
    plugin_ignore(bsdf, "flip_invalid_normals use_shadowing_function");
    if (!texture || !material.object)
        return material;
    Object *object = material.object;
    if (object_has(object, "normal") || object_has(object, "bump")) {
        element_warning(bsdf, "of a bump or normal map around another, only the inner one is used");
    } else if (plugin_is(bsdf, "normalmap")) {
        object_set_object(object, "normal", texture);
        object_set_number(object, "normal_right_handed", true);
    } else {
        object_set_object(object, "bump", texture);
        object_set_number(object, "bump_height", height);
        material.is_sided = true;
    }
    return material;
}

// The reflectance head-on of a `metal`.
static Input metal_color(const Object *metal) {
    Vec3 eta = object_vec3(metal, "eta"), k = object_vec3(metal, "k");
    Input tint = {object_vec3(metal, "color"), object_link(metal, "color")}, color = {0};
    for (int c = 0; c < 3; c++)
        color.value.axis[c] = (pow(eta.axis[c] - 1, 2) + pow(k.axis[c], 2)) /
                              (pow(eta.axis[c] + 1, 2) + pow(k.axis[c], 2));
    return mitsuba_times(metal->scene, color, tint);
}

static Material coating(const Element *bsdf) {
    Material material = build_inner(bsdf);
    Object *object = material.object;
    if (is_type(object, "diffuse")) {
        object_set_type(object, "principled");
        object_set_number(object, "specular", 0);
    } else if (is_type(object, "metal")) {
        Input color = metal_color(object);
        object_set_type(object, "principled");
        object_set_number(object, "metallic", 1);
        mitsuba_set(object, "color", color);
    }
    if (is_type(object, "principled"))
        mitsuba_coat(bsdf, object);
    return material;
}

// Blends.

static Material *find_known(Mitsuba *mitsuba, const void *key, size_t size, bool *is_new) {
    MapValue *known = map_insert(&mitsuba->materials, key, size);
    if (!known) {
        report_set_no_memory(mitsuba->report);
        return NULL;
    }
    if ((*is_new = !known->pointer))
        known->pointer = import_alloc(mitsuba->import, 1, sizeof(Material));
    return known->pointer;
}

// Built once, or blends of blends would multiply.
static Material ingredient(Element *bsdf) {
    bool is_new;
    Material *material = find_known(bsdf->mitsuba, &bsdf, sizeof(Element *), &is_new);
    if (!material)
        return (Material){0};
    if (plugin_is(bsdf, "null") && is_new) { // As a cut-out, it lets shadow rays through.
        material->object = create(bsdf, "diffuse");
        object_set_number(material->object, "alpha", 0);
    } else if (is_new || bsdf->is_being_built) {
        *material = build(bsdf);
    }
    return *material;
}

static Material mix(const Element *bsdf, Material a, Material b, Input amount) {
    Object *object = create(bsdf, "mix");
    if (a.object && b.object) {
        object_set_object(object, "a", a.object);
        object_set_object(object, "b", b.object);
    }
    mitsuba_set(object, "amount", amount);
    return (Material){object, a.is_sided || b.is_sided};
}

static Material blend(const Element *bsdf) {
    Material parts[2];
    size_t count = 0;
    for (Element *child = bsdf->first, *inner; child; child = child->next)
        if ((inner = plugin_take(child, TAG_BSDF)) && count++ < 2)
            parts[count - 1] = ingredient(inner);
    if (count != 2) {
        element_error(bsdf, "'blendbsdf' needs two of <bsdf> inside it");
        return (Material){0};
    }
    // Mitsuba 0.6 takes the texture under any name.
    Element *texture = plugin_child(bsdf, TAG_TEXTURE);
    return mix(bsdf, parts[0], parts[1],
               texture ? mitsuba_value(texture, false) : mitsuba_input(bsdf, "weight", 0.5));
}

// What the weights leave of 1 is black. Above 1 they are scaled down.
static Material mixture(const Element *bsdf) {
    Element weights = *bsdf;
    if (!mitsuba_parse_numbers(&weights, plugin_text(bsdf, "weights", "")))
        return (Material){0};
    double total = 1;
    for (size_t i = 0; i < weights.count; i++)
        total -= fmax(weights.numbers[i], 0);
    total = fmax(total, 0);
    Material sum = {create(bsdf, "diffuse")};
    object_set_number(sum.object, "color", 0);
    size_t count = 0;
    for (Element *child = bsdf->first, *inner; child; child = child->next) {
        if (!(inner = plugin_take(child, TAG_BSDF)) || count++ >= weights.count)
            continue;
        double weight = weights.numbers[count - 1];
        if (weight > 0)
            sum = mix(bsdf, sum, ingredient(inner), mitsuba_grey(weight / (total += weight)));
    }
    if (count != weights.count)
        element_error(bsdf, "'mixturebsdf' needs one of its 'weights' for each <bsdf>");
    return sum;
}

typedef struct {
    const char *name;
    const char *becomes; // NULL for one that holds others.
    Surface *fill;
    Material (*combine)(const Element *bsdf);
    const char *stand_in; // What it looks like, if not like itself.
} BsdfType;

#define LAYERS "layers that conserve energy"
#define MATTE "a matte surface"

static const BsdfType types[] = {
    {"diffuse", "diffuse", mitsuba_diffuse},
    {"conductor", "metal", mitsuba_conductor},
    {"roughconductor", "metal", mitsuba_conductor},
    {"dielectric", "glass", mitsuba_dielectric},
    {"roughdielectric", "glass", mitsuba_dielectric},
    {"thindielectric", "glass", mitsuba_dielectric},
    {"plastic", "principled", mitsuba_plastic},
    {"roughplastic", "principled", mitsuba_plastic},
    {"principled", "principled", mitsuba_principled, .stand_in = LAYERS},
    {"principledthin", "principled", mitsuba_principled, .stand_in = LAYERS},
    {"null", "glass", mitsuba_null},
    {"twosided", .combine = two_sided},
    {"mask", .combine = mask},
    {"bumpmap", .combine = relief},
    {"normalmap", .combine = relief},
    {"blendbsdf", .combine = blend},
    {"pplastic", "principled", mitsuba_plastic, .stand_in = LAYERS},
    {"hair", "hair", mitsuba_hair},
    {"measured", "diffuse", mitsuba_diffuse, .stand_in = MATTE},
    {"measured_polarized", "diffuse", mitsuba_diffuse, .stand_in = MATTE},
    {"polarizer", "glass", mitsuba_null, .stand_in = "a clear sheet"},
    {"retarder", "glass", mitsuba_null, .stand_in = "a clear sheet"},
    {"circular", "glass", mitsuba_null, .stand_in = "a clear sheet"},
    // Mitsuba 0.6's.
    {"difftrans", "principled", mitsuba_diffuse_transmitter},
    {"mixturebsdf", .combine = mixture},
    {"bump", .combine = relief},
    {"coating", .combine = coating, .stand_in = "a thin coat, on opaque bases only"},
    {"roughcoating", .combine = coating, .stand_in = "a thin coat, on opaque bases only"},
    {"phong", "mix", mitsuba_glossy, .stand_in = "a mix of matte and metal"},
    {"ward", "mix", mitsuba_glossy, .stand_in = "a mix of matte and metal"},
    {"roughdiffuse", "principled", mitsuba_rough_diffuse,
     .stand_in = "a matte surface of about that roughness"},
    {"hk", "diffuse", mitsuba_diffuse, .stand_in = MATTE},
    {"irawan", "diffuse", mitsuba_diffuse, .stand_in = MATTE},
};

static Material build(Element *bsdf) {
    const BsdfType *type = plugin_choose(bsdf, types);
    if (!type || !plugin_enter(bsdf))
        return (Material){0};
    Material material =
        type->combine ? type->combine(bsdf) : (Material){create(bsdf, type->becomes)};
    if (type->fill && material.object) {
        type->fill(bsdf, material.object);
        material.is_sided = plugin_is(bsdf, "dielectric roughdielectric principled");
    }
    if (type->stand_in)
        element_warning(bsdf, "the BSDF '%s' is approximated by %s", type->name, type->stand_in);
    else
        plugin_finish(bsdf);
    plugin_leave(bsdf);
    return report_ok(bsdf->mitsuba->report) ? material : (Material){0};
}

// Whole materials.

Appearance mitsuba_appearance(const Element *shape) {
    Appearance appearance = {plugin_child(shape, TAG_BSDF), plugin_child(shape, TAG_EMITTER)};
    mitsuba_media_of(shape, &appearance.inside, &appearance.outside);
    return appearance;
}

static void set_emission(const Element *emitter, Object *material, bool is_reversed) {
    if (!plugin_is(emitter, "area")) {
        element_warning(emitter, "the emitter '%.100s' on a shape is replaced by 'area'",
                        emitter->type);
    }
    mitsuba_set(material, "emission", mitsuba_emission(emitter, "radiance"));
    object_set_text(material, "sides", is_reversed ? "back" : "front");
    plugin_ignore(emitter, "sampling_weight");
    plugin_finish(emitter);
}

// With no BSDF, a lamp is black and any other shape is mid grey. In Mitsuba 0.6, the boundary of a
// medium then has no surface.
static Material build_surface(const Element *shape, Appearance appearance) {
    bool is_null = appearance.bsdf ? plugin_is(appearance.bsdf, "null")
                                   : shape->is_legacy && appearance.inside;
    if (is_null && !appearance.emitter)
        return (Material){appearance.inside ? create(shape, "volume") : NULL};
    if (appearance.bsdf)
        return build(appearance.bsdf);
    Object *plain = create(shape, "diffuse");
    object_set_number(plain, "color", appearance.emitter ? 0 : 0.5);
    return (Material){plain};
}

Material mitsuba_material(const Element *shape, Appearance appearance) {
    bool is_new, is_reversed = appearance.is_reversed;
    Material *material = find_known(shape->mitsuba, &appearance, sizeof appearance, &is_new);
    if (!material || !is_new)
        return material ? *material : (Material){0};
    *material = build_surface(shape, appearance);
    Object *object = material->object;
    if (!object)
        return *material;
    if (appearance.emitter)
        set_emission(appearance.emitter, object, is_reversed);
    if (appearance.inside) {
        object_set_object(object, "medium", is_reversed ? appearance.outside : appearance.inside);
        object_set_object(object, "outside_medium",
                          is_reversed ? appearance.inside : appearance.outside);
    }
    material->object = import_material(shape->mitsuba->import, object,
                                       appearance.bsdf ? appearance.bsdf->id : NULL);
    return *material;
}
