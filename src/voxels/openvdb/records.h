// What the program in main.cpp writes for openvdb.c. That program is slow to compile, so this is
// the only one of our headers that it includes.
#pragma once

#include <stdint.h>

enum { GRID_NAME_SIZE = 256, OPENVDB_OUTPUT = 3 }; // The latter is a file descriptor.

typedef enum { GRID_SCALAR, GRID_DISTANCES, GRID_VECTOR, GRID_IN_FRUSTUM, GRID_OTHER } GridKind;

typedef enum {
    RECORD_START, // The program and its libraries have been loaded.
    RECORD_GRID,  // A GridRecord follows.
    RECORD_LEAF,  // 512 floats follow.
    RECORD_TILE,
    RECORD_FAULT, // GRID_NAME_SIZE bytes of text follow.
    RECORD_END
} RecordType;

typedef struct {
    int32_t type, corner[3], side;
    float value;
} VoxelRecord;

typedef struct {
    char name[GRID_NAME_SIZE];
    double placement[3][4];
    int32_t low[3], high[3], kind;
} GridRecord;
