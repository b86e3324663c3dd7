// Sorting numbers, from the least up. None may be NaN.
#pragma once

#include <stdlib.h>

static inline int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static inline int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void sort_floats(float *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_floats);
}

static inline void sort_doubles(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_doubles);
}
