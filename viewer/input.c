// What the mouse and keys do.
#include "viewer.h"

const char viewer_keys[] =
    "  drag: orbit    right or shift drag: pan    wheel: zoom    H: the scene's camera\n"
    "  + -: exposure    1 to 9: passes    V: the next variant\n"
    "  S: save    C: print the camera    R: reload    Q: quit\n";

static const char *const passes[] = {"color",    "alpha", "depth",  "normal",  "albedo",
                                     "position", "uv",    "object", "material"};

static void note_move(Viewer *viewer) {
    viewer->has_moved = true;
    viewer->stage = STAGE_STALE;
}

static void drag(Viewer *viewer, const SDL_MouseMotionEvent *motion) {
    double height = window_picture_height(&viewer->window);
    bool pans = motion->state != SDL_BUTTON_LMASK || (SDL_GetModState() & KMOD_SHIFT);
    (pans ? orbit_pan : orbit_turn)(&viewer->orbit, motion->xrel / height, motion->yrel / height);
    note_move(viewer);
}

// Automatic exposure stops at what it had chosen.
static void change_exposure(Viewer *viewer, double stops) {
    const double most_stops = 64;
    if (!viewer->has_exposure) {
        json_t *facts = description_of(viewer->viewed.render);
        viewer->exposure = json_number_value(json_object_get(facts, "exposure"));
        json_decref(facts);
    }
    viewer->exposure = fmax(-most_stops, fmin(viewer->exposure + stops, most_stops));
    viewer->has_exposure = viewer->wants_picture = true;
}

static void print_options(const Viewer *viewer) {
    orbit_print(&viewer->orbit);
    if (viewer->has_exposure)
        printf(" --exposure %g", viewer->exposure);
    putchar('\n');
    fflush(stdout);
}

// Digits go by their place on the keyboard, since some layouts have them behind shift.
static void press(Viewer *viewer, SDL_Keysym key) {
    const double exposure_step = 0.5;
    if (key.sym == SDLK_PLUS || key.sym == SDLK_EQUALS || key.sym == SDLK_KP_PLUS) {
        change_exposure(viewer, exposure_step);
    } else if (key.sym == SDLK_MINUS || key.sym == SDLK_KP_MINUS) {
        change_exposure(viewer, -exposure_step);
    } else if (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_9) {
        viewer->pass = passes[key.scancode - SDL_SCANCODE_1];
        viewer->wants_picture = true;
    } else if (key.sym == SDLK_h || key.sym == SDLK_HOME) {
        viewer->orbit = viewer->viewed.home;
        note_move(viewer);
    } else if (key.sym == SDLK_c) {
        print_options(viewer);
    }
    viewer->wants_save |= key.sym == SDLK_s;
    viewer->wants_next_variant |= key.sym == SDLK_v;
    viewer->wants_reload |= key.sym == SDLK_r;
    viewer->wants_to_quit |= key.sym == SDLK_q || key.sym == SDLK_ESCAPE;
}

void viewer_take_input(Viewer *viewer, double seconds) {
    SDL_Event event;
    for (int has_event = SDL_WaitEventTimeout(&event, (int)(1000 * seconds)); has_event;
         has_event = SDL_PollEvent(&event)) {
        if (event.type == SDL_QUIT) {
            viewer->wants_to_quit = true;
        } else if (event.type == SDL_KEYDOWN) {
            press(viewer, event.key.keysym);
        } else if (event.type == SDL_MOUSEMOTION && event.motion.state != 0) {
            drag(viewer, &event.motion);
        } else if (event.type == SDL_MOUSEWHEEL && event.wheel.y != 0) {
            orbit_zoom(&viewer->orbit, event.wheel.y);
            note_move(viewer);
        }
    }
}

bool input_is_waiting(void) {
    SDL_PumpEvents();
    return SDL_HasEvent(SDL_QUIT) || SDL_HasEvent(SDL_KEYDOWN) || SDL_HasEvent(SDL_MOUSEWHEEL) ||
           (SDL_HasEvent(SDL_MOUSEMOTION) && SDL_GetMouseState(NULL, NULL) != 0);
}
