// A point light that throws a picture, as pbrt's projection light or Mitsuba's projector does.

LIGHT_TYPE(projector, "Throws a picture, whose pixels multiply its intensity.", PICTURED_PARAMS,
           PARAM(INTENSITY), PARAM(RADIUS),
           PARAM("fov", PARAM_NUMBER, "Across the picture's shorter side, in degrees.", DEFAULT(45),
                 RANGE(0.01, 179)),
           PARAM("even", PARAM_FLAG,
                 "Brightens its corners, to light a flat screen evenly. With no path, it then "
                 "throws a white square."))

#ifdef COMPILE_SECTION

static LightModel projector_model(const Object *light) {
    LightModel model = {FORM_POINT, .strength = object_number(light, "intensity"),
                        .radius = object_number(light, "radius"),
                        .profile = picture_profile(light, PROFILE_SLIDE)};
    model.profile.fov = object_number(light, "fov");
    model.profile.is_even = object_flag(light, "even");
    return model;
}

#endif
