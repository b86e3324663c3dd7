// Sorting numbers, from the least up. None may be NaN.
#pragma once

#include <stdlib.h>

static inline int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static inline int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

#define sort_numbers(numbers, count)                                                               \
    qsort(numbers, count, sizeof *(numbers),                                                       \
          _Generic(*(numbers), float                                                               \
                   : compare_floats, double                                                        \
                   : compare_doubles))
