// A window that shows one picture, as large as fits.
#pragma once

#include <SDL.h>

#include "messages.h"

typedef struct {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture; // NULL before the first picture.
    int width, height;    // Of the texture.
} Window;

// Finds the display.
Outcome window_connect(void);

// As large as the picture, if the screen has room.
//
// It lasts until the process ends. SDL wakes its own event loop over a second connection to X, and
// if the window is closed before that message arrives, Xlib exits with an error.
Outcome window_open(Window *window, double width, double height);

// Takes a copy of one of the render's passes.
Outcome window_take(Window *window, ir_context *context, ir_render *render, const char *pass);

// `has_error` puts a red frame around the picture.
void window_draw(const Window *window, const char *title, bool has_error);

// Of the picture as it is shown, in the mouse's units.
double window_picture_height(const Window *window);
