// Which pictures to take of each scene: one, or a numbered series of views and frames.
#pragma once

#include "series/camera_file.h"

typedef enum { VIEW_OF_SCENE, VIEWS_SPREAD, VIEWS_TURNTABLE, VIEWS_OF_FILE } ViewSource;

typedef struct {
    ViewSource source;
    long view_count; // For a turntable, in one turn.
    CameraFile file;
    bool is_animated;
    long first_frame, last_frame;
    double frames_per_second;
} Series;

// One picture.
typedef struct {
    long number; // What #### stands for.
    long frame, view;
} Shot;

// series_free is due whatever the outcome.
Outcome series_plan(const Arguments *arguments, Series *series);
void series_free(Series *series);

long series_length(const Series *series);

// Shots of one frame are neighbours.
Shot series_shot(const Series *series, long position);

static inline bool series_is_numbered(const Series *series) {
    return series->is_animated || series_length(series) > 1;
}

static inline double series_time(const Series *series, long frame) {
    return (double)frame / series->frames_per_second;
}
