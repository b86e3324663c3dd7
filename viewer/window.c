#include "window.h"

#include <math.h>
#include <string.h>

Outcome window_connect(void) {
    // Nothing is kept, so Ctrl-C need not wait for loading or denoising to end.
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    // Without a display, SDL may fall back on a driver that shows nothing.
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0)
        return stop(FAILED, "there is no display for a window; run this on a desktop, or render "
                            "to a file with irradia SCENE");
    return DONE;
}

Outcome window_open(Window *window, double width, double height) {
    const double most_of_screen = 0.9;
    SDL_Rect screen;
    double scale = SDL_GetDisplayUsableBounds(0, &screen) == 0
                       ? fmin(most_of_screen * fmin(screen.w / width, screen.h / height), 1)
                       : 1;
    window->window =
        SDL_CreateWindow("Irradia", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         (int)ceil(width * scale), (int)ceil(height * scale), SDL_WINDOW_RESIZABLE);
    window->renderer = window->window ? SDL_CreateRenderer(window->window, -1, 0) : NULL;
    return window->renderer ? DONE : stop(FAILED, "cannot open a window: %s", SDL_GetError());
}

Outcome window_take(Window *window, ir_context *context, ir_render *render, const char *pass) {
    int width, height;
    ir_render_size(render, &width, &height);
    if (width != window->width || height != window->height) {
        if (window->texture)
            SDL_DestroyTexture(window->texture);
        window->texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGBA32,
                                            SDL_TEXTUREACCESS_STREAMING, width, height);
        if (!window->texture)
            return stop(FAILED, "cannot show the picture: %s; try a smaller --size",
                        SDL_GetError());
        SDL_SetTextureBlendMode(window->texture, SDL_BLENDMODE_BLEND);
        window->width = width;
        window->height = height;
    }
    size_t size = 4 * (size_t)width * (size_t)height;
    void *pixels = required(malloc(size));
    Outcome outcome = outcome_of(context, ir_render_read(render, pass, IR_UINT8, pixels, size));
    if (outcome == DONE)
        SDL_UpdateTexture(window->texture, NULL, pixels, 4 * width);
    free(pixels);
    return outcome;
}

static SDL_Rect picture_place(const Window *window) {
    int across, down;
    SDL_GetWindowSize(window->window, &across, &down);
    if (!window->texture)
        return (SDL_Rect){0, 0, across, down};
    double scale = fmin((double)across / window->width, (double)down / window->height);
    int width = (int)lround(window->width * scale), height = (int)lround(window->height * scale);
    return (SDL_Rect){(across - width) / 2, (down - height) / 2, width, height};
}

void window_draw(const Window *window, const char *title, bool has_error) {
    enum { GREY = 48, FRAME_WIDTH = 4 };
    SDL_Rect place = picture_place(window);
    SDL_SetRenderDrawColor(window->renderer, GREY, GREY, GREY, 255);
    SDL_RenderClear(window->renderer);
    if (window->texture)
        SDL_RenderCopy(window->renderer, window->texture, NULL, &place);
    SDL_SetRenderDrawColor(window->renderer, 255, 0, 0, 255);
    for (int i = 0; has_error && i < FRAME_WIDTH; i++)
        SDL_RenderDrawRect(window->renderer,
                           &(SDL_Rect){place.x + i, place.y + i, place.w - 2 * i, place.h - 2 * i});
    SDL_RenderPresent(window->renderer);
    SDL_SetWindowTitle(window->window, title);
}

double window_picture_height(const Window *window) {
    return fmax(picture_place(window).h, 1);
}
