#include "options.h"

#include <stdio.h>
#include <string.h>

#include "settings.h"

#define HEADING(text)                                                                              \
    { .help = (text) }
#define ANY (RENDER | INFO | COMPARE | VIEW | MERGE)
#define SETS(object, parameter) RENDER, PHASE_ADJUST, set_parameter, (object), (parameter)
#define SHOWS(object, parameter) RENDER | MERGE, PHASE_ADJUST, set_parameter, (object), (parameter)
#define CONTEXT(commands, name) (commands), PHASE_CONTEXT, set_context_option, NULL, (name)
#define IMPORTS(parameter) RENDER | INFO, PHASE_IMPORT, set_text, "import", (parameter)

const Option options[] = {
    HEADING("Output"),
    {"-o", "FILE", "png, jpg, webp, qoi, ppm, exr, pfm or hdr; repeatable",
     RENDER | COMPARE | VIEW | MERGE},
    {"--size", "WxH|W", "in pixels; W alone keeps the aspect", RENDER, PHASE_ADJUST, set_size},
    {"--passes", "LIST", "such as depth,normal: layers of an EXR, or files named by {pass}",
     RENDER | MERGE, PHASE_ADJUST, set_text, "image", "passes"},
    {"--quality", "N", "for JPEG and WebP, from 1 to 100", SHOWS("image", "quality")},
    {"--ascii", NULL, "write PPM as text", SHOWS("image", "ascii")},
    {"--skip-existing", NULL, "leave finished pictures alone", RENDER},
    {"--tonemap", "NAME", "neutral, aces, agx or none", SHOWS("image", "tonemap")},
    {"--exposure", "STOPS|auto", "brighten or darken integer formats; or incident",
     SHOWS("image", "exposure")},

    HEADING("Sampling"),
    {"--spp", "N", "samples for each pixel; with --noise or --time, the most", RENDER, PHASE_CHOOSE,
     set_sample_count, "render", "spp"},
    {"--noise", "X", "stop each pixel at this noise, such as 0.01", SETS("render", "noise")},
    {"--time", "S", "stop after this many seconds of tracing", SETS("render", "time")},
    {"--denoise", NULL, "the default, where Open Image Denoise is installed",
     SHOWS("render", "denoise")},
    {"--no-denoise", NULL, "keep the noise", RENDER | MERGE, PHASE_ADJUST, clear_flag, "render",
     "denoise"},
    {"--bounces", "N", "the most scattering events on a path", SETS("render", "bounces")},
    {"--seed", "N", "chooses the noise", SETS("render", "seed")},
    {"--spectral", NULL, "trace wavelengths from 380 to 780 nm instead of RGB",
     SETS("render", "spectral")},
    {"--unbiased", NULL, "turn off all that trades truth for looks", SETS("render", "unbiased")},
    {"--integrator", "NAME", "path, simple or reference", SETS("render", "integrator")},
    {"--filter", "NAME", "none, box, tent, gaussian or blackman-harris", RENDER, PHASE_CHOOSE,
     set_filter, "image", "filter"},

    HEADING("Light and backdrop"),
    {"--env", "WHAT", "a panorama's FILE, studio, sky, none or R,G,B", RENDER, PHASE_CHOOSE,
     set_environment},
    {"--env-rotate", "DEG", "turn it about the up axis", SETS("environment", "rotate"),
     .depends_on_file = true},
    {"--background", "WHAT", "env, transparent or R,G,B", SHOWS("image", "background")},
    {"--ground", "WHAT", "shadow, plane or none", SETS("stage", "ground")},

    HEADING("Camera"),
    {"--camera", "WHICH", "a camera's NAME or INDEX, or those in FILE.json", RENDER, PHASE_CHOOSE,
     choose_camera, .depends_on_file = true},
    {"--look-from", "X,Y,Z", "where the camera is", RENDER, PHASE_ADJUST, set_viewpoint, "camera",
     "from"},
    {"--look-at", "X,Y,Z", "the point that it looks at", SETS("camera", "at")},
    {"--fov", "DEG", "the vertical field of view", RENDER, PHASE_ADJUST, set_field_of_view,
     "camera", "fov"},
    {"--orbit", "AZ,EL", "frame the scene from this azimuth and elevation", RENDER, PHASE_FRAME,
     set_orbit, "camera", "orbit"},
    {"--margin", "F", "frame it with this share clear on each side", RENDER, PHASE_FRAME,
     set_margin, "camera", "margin"},
    {"--up", "y|z", "the scene's up axis", SETS("stage", "up")},

    HEADING("Series, numbered by #### in -o"),
    {"--views", "N", "spread around the model", RENDER, PHASE_FRAME, prepare_for_views,
     .is_for_series = true},
    {"--turntable", "N", "one turn in so many steps", RENDER},
    {"--frames", "A:B", "of the animation, with both ends", RENDER},
    {"--fps", "N", "frames a second; 24 by default", RENDER},
    {"--normalize", NULL, "use coordinates that fit the model in the unit cube", RENDER,
     PHASE_FRAME, normalize, "stage", "normalize"},
    {"--save-cameras", "FILE", "write them as NeRF's transforms.json, with OpenCV's", RENDER},

    HEADING("Scene"),
    {"--animation", "NAME", "pose the model by this animation", IMPORTS("animation")},
    {"--variant", "NAME|all", "use this material variant, or render each as {variant}",
     IMPORTS("variant")},
    {"--set", "PATH=VALUE", "any parameter, such as materials.glass.ior=1.7", RENDER | INFO | MERGE,
     PHASE_ADJUST, set_anything, .depends_on_file = true},
    {"--strict", NULL, "make warnings errors", CONTEXT(ANY, "strict")},
    {"--confine", "DIR", "let scenes read all of this folder, and no more",
     CONTEXT(ANY, "confine")},

    HEADING("Work"),
    {"--checkpoint", "FILE", "keep the render's state there, and resume from it", RENDER},
    {"--checkpoint-every", "S", "the seconds between saves; 60 by default", RENDER},
    {"--part", "K/N", "render that part into the checkpoint, for merge", RENDER},
    {"--threads", "N", "by default, the CPUs that the process may use", CONTEXT(ANY, "threads")},
    {"--isa", "NAME", "auto, avx512, avx2, sse4.1, neon or scalar", CONTEXT(RENDER, "isa")},
    {"--batch", "N", "the paths that a thread traces together", CONTEXT(RENDER, "batch")},

    HEADING("Reports"),
    {"--stats", "FILE", "write times, counts and the camera as JSON", RENDER},
    {"--json", NULL, "for info and compare: print JSON", INFO | COMPARE},
    {"--types", NULL, "for info: print every type and parameter as JSON", INFO},
    {"--quiet", NULL, "print no progress or warnings", ANY},
    {"--help", NULL, "print this page", ANY},
    {"--version", NULL, "print the version", ANY},
};

const size_t option_count = sizeof options / sizeof options[0];

void print_help(void) {
    puts("Usage:\n"
         "  irradia SCENE... [options]      render YAML, glTF, pbrt, OBJ, PLY, STL and more\n"
         "  irradia info SCENE [--json]     counts, bounds, cameras, memory and warnings\n"
         "  irradia view SCENE [options]    a window in which to orbit, pan, zoom and save\n"
         "  irradia compare A B [--json]    the error of picture A against B; -o draws it\n"
         "  irradia merge STATE... -o FILE  join the parts of a split render");
    print_help_on_options();
}

void print_help_on_options(void) {
    enum { HELP_COLUMN = 22 };
    puts("\nThe picture goes to {stem}-render.png, where {stem} is the scene file's name.\n"
         "{path} is the same with its folders.");
    for (const Option *option = options; option < options + option_count; option++) {
        if (option->name)
            printf("  %s %-*s %s\n", option->name, HELP_COLUMN - (int)strlen(option->name),
                   option->value ? option->value : "", option->help);
        else
            printf("\n%s:\n", option->help);
    }
    puts("\nExit status: 0 done, 1 bad input or a failed read or write, 2 wrong usage,\n"
         "130 interrupted (after saving the picture so far).");
}
