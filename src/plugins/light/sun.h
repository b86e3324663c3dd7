// A disk of even radiance in the sky. Its irradiance does not depend on its size.

LIGHT_TYPE(sun, "A distant disk, with soft shadows.", AIMED_PARAMS, PARAM(IRRADIANCE),
           PARAM("size", PARAM_NUMBER, "Its angular diameter, in degrees.", DEFAULT(0.53),
                 RANGE(0.01, 180)))

#ifdef COMPILE_SECTION

static LightModel sun_model(const Object *light) {
    return (LightModel){FORM_DISK, .strength = object_number(light, "irradiance"),
                        .diameter = object_number(light, "size")};
}

#endif
