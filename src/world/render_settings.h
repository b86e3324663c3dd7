// The `render` settings, a row each. A row is all that it takes to make a setting known to scene
// files, C, Python, the command line, checkpoints and the reference: see docs/adding-a-setting.md.
//
//   SETTING(type, field, ...)  becomes that field of Settings, which settings_compile fills.
//   CUSTOM_SETTING(...)        has no field of its own: code in compile/ works out what it means.
//
// The rest of a row is a Param, of scene/types.h. Whoever includes this file defines both macros.

SETTING(Integrator, integrator, "integrator", PARAM_WORD,
        "simple is shadowless ambient and diffuse shading; reference is the plain scalar path "
        "tracer.",
        .words = "path|simple|reference", OPTIONS({"Sampling", "--integrator", "NAME"}))
SETTING(bool, is_spectral, "spectral", PARAM_FLAG,
        "Traces wavelengths from 380 to 780 nm instead of red, green and blue.",
        OPTIONS({"Sampling", "--spectral", NULL,
                 "trace wavelengths from 380 to 780 nm instead of RGB"}))
CUSTOM_SETTING("spp", PARAM_INTEGER,
               "Samples for each pixel; with noise or time, the most. With none of the three set, "
               "a path tracer that is not unbiased goes to a noise target of its own instead.",
               DEFAULT(64), RANGE(1, MOST_SAMPLES), STOPPING_RULE,
               OPTIONS({"Sampling", "--spp", "N",
                        "samples for each pixel; with --noise or --time, the most",
                        .unsets = "noise|time"}))
CUSTOM_SETTING("noise", PARAM_NUMBER,
               "Pixels stop once their noise is this share of the range from black to white. 0 is "
               "no target.",
               DEFAULT(0), UNIT, STOPPING_RULE,
               OPTIONS({"Sampling", "--noise", "X", "stop each pixel at this noise, such as 0.01"}))
CUSTOM_SETTING("time", PARAM_NUMBER, "The most seconds of tracing. 0 is no limit.", DEFAULT(0),
               NOT_NEGATIVE, STOPPING_RULE,
               OPTIONS({"Sampling", "--time", "S", "stop after this many seconds of tracing"}))
CUSTOM_SETTING("denoise", PARAM_FLAG,
               "If unset, the path integrator denoises where Open Image Denoise is installed.",
               DEFAULT(1), OPTIONAL, DISPLAY,
               OPTIONS({"Sampling", "--denoise", NULL, "remove the noise, with Open Image Denoise"},
                       {"Sampling", "--no-denoise", NULL, "keep the noise"}))
CUSTOM_SETTING("bounces", PARAM_INTEGER,
               "The most scattering events on a path. If unset, only Russian roulette ends paths.",
               DEFAULT(1024), RANGE(0, 1024), OPTIONAL,
               OPTIONS({"Sampling", "--bounces", "N", "the most scattering events on a path"}))
SETTING(uint32_t, seed, "seed", PARAM_INTEGER, "Chooses the noise.", DEFAULT(0),
        RANGE(0, 4294967295), OPTIONS({"Sampling", "--seed", "N", "chooses the noise"}))
SETTING(Estimator, estimator, "light_sampling", PARAM_WORD,
        "How light is found: by sampling lamps, by sampling the surface's BSDF, or both.",
        .words = "mis|light|bsdf")
CUSTOM_SETTING("light_choice", PARAM_WORD,
               "How one of many lamps is chosen. power is there for comparison.",
               .words = "tree|power")
SETTING(
    bool, learns, "learning", PARAM_FLAG,
    "Learns where light comes from before sampling, where that lowers the noise. It adds no bias.",
    DEFAULT(1))
SETTING(bool, uses_photons, "photons", PARAM_FLAG,
        "Finds the caustics of small lights with photons. Without them, paths find those by luck, "
        "and never those of point, spot and directional lights.",
        DEFAULT(1))
CUSTOM_SETTING("unbiased", PARAM_FLAG, "Turns off denoise, noise, clamp and smooth_terminator.",
               OPTIONS({"Sampling", "--unbiased", NULL,
                        "turn off all that trades truth for looks"}))
SETTING(float, clamp, "clamp", PARAM_NUMBER,
        "Firefly control: the most that one indirect sample may add to its own pixel, in multiples "
        "of the light that the camera typically sees. The rest is spread nearby. 0 is no limit.",
        DEFAULT(20), NOT_NEGATIVE, BIASED)
SETTING(bool, smooth_terminator, "smooth_terminator", PARAM_FLAG,
        "Hides the stepped shadow edge on coarse meshes.", DEFAULT(1), BIASED)
SETTING(bool, hide_backs, "hide_backs", PARAM_FLAG, "Obeys the hide and hide_back of materials.",
        DEFAULT(1))
SETTING(float, ambient, "ambient", PARAM_NUMBER,
        "For simple: the light on surfaces that face away.", DEFAULT(0.3), UNIT)
CUSTOM_SETTING("light", PARAM_VECTOR, "For simple: the direction toward the light.",
               DEFAULT(0, 1, 0.5))
CUSTOM_SETTING("dicing_rate", PARAM_NUMBER,
               "The longest edge of a displaced surface, in pixels. One that is only subdivided "
               "keeps within a sixteenth of this of its true shape.",
               DEFAULT(2), RANGE(0.01, 10000))
CUSTOM_SETTING("dicing_budget", PARAM_INTEGER,
               "The most triangles that dicing may add. All shapes get coarser to stay within it.",
               DEFAULT(8000000), RANGE(0, 67108864))
CUSTOM_SETTING("redice", PARAM_FLAG,
               "A render that is given another camera or size dices its shapes again. If false, it "
               "keeps their triangles, which is quicker.",
               DEFAULT(1), .keeps_samples = true)

CUSTOM_SETTING("roughen", PARAM_NUMBER, "Photons find the true caustics of mirrors.", DEFAULT(0.45),
               UNIT, RETIRED)
CUSTOM_SETTING("light_through_glass", PARAM_FLAG, "Photons find the true caustics of glass.",
               DEFAULT(1), RETIRED)

#undef SETTING
#undef CUSTOM_SETTING
