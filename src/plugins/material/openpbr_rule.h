// Turns the parameters of OpenPBR Surface 1.1 into the principled material's inputs, where they are
// not inputs themselves. openpbr_layers.h has what the kernel then does differently.
#pragma once

static Input read_parameter(Draft *draft, const char *name) {
    return textures_input(&draft->materials->textures, draft->object,
                          object_param(draft->object, name));
}

static Input blended(Draft *draft, Input a, Input b, Input amount) {
    return textures_mix(&draft->materials->textures, draft->object->scene->report, a, b, amount);
}

// The parameters that only OpenPBR has are the last inputs, and those from base_weight to the end
// of the type's first shared group.
static bool follows_openpbr(const Object *object) {
    const Params *layered = &object->type->shared[0];
    for (int i = OPENPBR_FIRST_INPUT; i < PRINCIPLED_INPUTS; i++)
        if (object_has(object, object->type->own.items[i].name))
            return true;
    for (const Param *param = object_param(object, "base_weight");
         param < layered->items + layered->count; param++)
        if (object_has(object, param->name))
            return true;
    return object_flag(object, "openpbr");
}

// Of OpenPBR's name for something and its twin. Where both are set, the user's outranks a file's.
static bool twin_counts(const Object *object, const char *name, const char *twin) {
    if (!object_has(object, twin) || !object_has(object, name))
        return object_has(object, twin);
    if (object_origin(object, twin) != object_origin(object, name))
        return object_origin(object, twin) == ORIGIN_USER;
    report_warning(object->scene->report, object->location,
                   "'%s' is ignored, since '%s' stands for the same; remove one of them", twin,
                   name);
    return false;
}

static void read_twins(Draft *draft) {
    static const struct {
        int input;
        const char *name;
        double factor;
    } twins[] = {
        {PRINCIPLED_COLOR, "base_color", 1},
        {PRINCIPLED_METALLIC, "base_metalness", 1},
        {PRINCIPLED_ROUGHNESS, "specular_roughness", 1},
        {PRINCIPLED_IOR, "specular_ior", 1},
        {PRINCIPLED_TRANSMISSION, "transmission_weight", 1},
        {PRINCIPLED_SUBSURFACE, "subsurface_weight", 1},
        {PRINCIPLED_COAT, "coat_weight", 1},
        {PRINCIPLED_SHEEN_COLOR, "fuzz_color", 1},
        {PRINCIPLED_SHEEN_ROUGHNESS, "fuzz_roughness", 1},
        {PRINCIPLED_IRIDESCENCE, "thin_film_weight", 1},
        {PRINCIPLED_IRIDESCENCE_IOR, "thin_film_ior", 1},
        {PRINCIPLED_IRIDESCENCE_THICKNESS, "thin_film_thickness", 1000},
        {PRINCIPLED_THIN, "geometry_thin_walled", 1},
    };
    const Object *object = draft->object;
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        if (!twin_counts(object, twins[i].name, object->type->own.items[twins[i].input].name))
            draft->inputs[twins[i].input] =
                product(draft, read_parameter(draft, twins[i].name), grey(twins[i].factor));
}

static void if_unset(Draft *draft, int input, Input value) {
    if (!object_has(draft->object, draft->object->type->own.items[input].name))
        draft->inputs[input] = value;
}

// Where glTF's names are mixed in, they do all that they would do alone.
static void fill_openpbr_defaults(Draft *draft) {
    if_unset(draft, PRINCIPLED_COAT_IOR, grey(1.6));
    if_unset(draft, PRINCIPLED_COAT_DARKENING, grey(1));
    if_unset(draft, PRINCIPLED_SUBSURFACE_RADIUS, grey(1));
    if (object_has(draft->object, "sheen_color"))
        if_unset(draft, PRINCIPLED_FUZZ_WEIGHT, grey(1));
    if (object_has(draft->object, "transmission"))
        if_unset(draft, PRINCIPLED_TRANSMISSION_COLOR, draft->inputs[PRINCIPLED_COLOR]);
    if (object_has(draft->object, "subsurface"))
        if_unset(draft, PRINCIPLED_SUBSURFACE_COLOR, draft->inputs[PRINCIPLED_COLOR]);
}

// The walk is isotropic. Steps that are longer by 1 / (1 - g) spread light as far as those of
// anisotropy g would. A thin wall has no walk, and scatters the share (1 + g) / 2 onward.
static void read_openpbr_subsurface(Draft *draft) {
    Input *inputs = draft->inputs, weight = inputs[PRINCIPLED_SUBSURFACE];
    double g = object_number(draft->object, "subsurface_scatter_anisotropy");
    if (input_is(weight, 0))
        return;
    if (input_is(inputs[PRINCIPLED_THIN], 0)) {
        const double most_forward = 0.99;
        Input scale = product(draft, read_parameter(draft, "subsurface_radius_scale"),
                              grey(1 / (1 - fmin(g, most_forward))));
        inputs[PRINCIPLED_SUBSURFACE_RADIUS] =
            product(draft, inputs[PRINCIPLED_SUBSURFACE_RADIUS], scale);
        return;
    }
    Input onward = product(draft, weight, grey((1 + g) / 2));
    inputs[PRINCIPLED_DIFFUSE_TRANSMISSION] = onward;
    inputs[PRINCIPLED_DIFFUSE_TRANSMISSION_COLOR] = inputs[PRINCIPLED_SUBSURFACE_COLOR];
    inputs[PRINCIPLED_SUBSURFACE] = textures_compare(
        &draft->materials->textures, draft->object->scene->report, TEXTURE_RATIO,
        product(draft, weight, grey((1 - g) / 2)), blended(draft, grey(1), grey(0), onward));
}

static void read_openpbr_emission(Draft *draft) {
    if (!twin_counts(draft->object, "emission_luminance", "emission"))
        draft->emission = product(draft, read_parameter(draft, "emission_luminance"),
                                  read_parameter(draft, "emission_color"));
    if (!input_is(draft->emission, 0))
        draft->emission = product(draft, draft->emission,
                                  blended(draft, grey(1), draft->inputs[PRINCIPLED_COAT_COLOR],
                                          draft->inputs[PRINCIPLED_COAT]));
}

static void read_openpbr_inputs(Draft *draft) {
    Input *inputs = draft->inputs;
    inputs[PRINCIPLED_OPENPBR] = grey(1);
    read_twins(draft);
    fill_openpbr_defaults(draft);
    inputs[PRINCIPLED_COLOR] =
        product(draft, inputs[PRINCIPLED_COLOR], read_parameter(draft, "base_weight"));
    read_openpbr_subsurface(draft);
    read_openpbr_emission(draft);
    draft->traits.alpha = read_parameter(draft, "geometry_opacity");
    for (int i = 0; i < PRINCIPLED_INPUTS; i++)
        flag_if(draft, is_textured(inputs[i]), HAS_TEXTURES);
    flag_if(draft,
            !input_is(inputs[PRINCIPLED_SPECULAR_ANISOTROPY], 0) ||
                !input_is(inputs[PRINCIPLED_COAT_ANISOTROPY], 0),
            USES_TANGENT);
}

// With a depth, transmission_color is what a solid's extinction leaves of the light, and no longer
// a tint. What the scattering does not account for is absorbed.
static void read_openpbr_interior(Draft *draft) {
    const Object *object = draft->object;
    Report *report = object->scene->report;
    Input *left = &draft->inputs[PRINCIPLED_TRANSMISSION_COLOR];
    double depth = object_number(object, "transmission_depth");
    if (depth == 0 || !(draft->record.flags & IS_SOLID))
        return;
    if (is_textured(*left)) {
        report_warning(report, object->location,
                       "'transmission_depth' is ignored, since a textured 'transmission_color' can "
                       "only tint the surface");
        return;
    }
    Vec3 scatter = object_vec3(object, "transmission_scatter"), absorbed;
    double least = 0;
    for (int i = 0; i < 3; i++) {
        absorbed.axis[i] = -logf(fmaxf(left->value[i], FLT_MIN)) - scatter.axis[i];
        least = fmin(least, absorbed.axis[i]);
    }
    bool scatters = vec3_largest(scatter) > 0;
    for (int i = 0; i < 3; i++) {
        draft->traits.absorption[i] = (float)fmin((absorbed.axis[i] - least) / depth, FLT_MAX);
        flag_if(draft, absorbed.axis[i] > least, ABSORBS);
    }
    draft->traits.absorption_distance = (float)fmax(depth, FLT_MIN);
    draft->traits.absorption_curve = scatters ? NO_CURVE : left->curve;
    *left = grey(1);
    if (scatters && !object_has(object, "medium"))
        draft->is_cloudy = media_add_haze(
            &draft->materials->media, vec3_scale(scatter, 1 / fmax(depth, FLT_MIN)),
            object_number(object, "transmission_scatter_anisotropy"), report, &draft->haze);
}
