// The limits on what a file may ask for. Each is far above real use, and is there so that a small
// file cannot take hours or all of memory. docs/safety.md has the same table, and a test compares
// the two.
#pragma once

enum {
    // Pictures, read or rendered. Twice the width of the largest common panoramas fits.
    MOST_PIXELS_ON_A_SIDE = 1 << 16,
    MOST_PIXELS = 1 << 29,
    MOST_JPEG_SCANS = 256, // Each is a pass over the whole picture.
    MOST_EXR_PARTS = 1024,

    // Compressed data may grow this many times, beyond an allowance for files that are nearly
    // blank.
    MOST_EXPANSION = 100,
    GZIP_ALLOWANCE = 1 << 28,
    PICTURE_ALLOWANCE = 1 << 30,
    DRACO_ALLOWANCE = 1 << 26,
    FBX_ALLOWANCE = 1 << 26,
    SPZ_ALLOWANCE = 1 << 26,

    // What Assimp may use on a file, beyond an allowance.
    ASSIMP_MEMORY_FOR_A_BYTE = 256,
    ASSIMP_MEMORY_ALLOWANCE = 1 << 29,
    ASSIMP_BYTES_FOR_A_SECOND = 100000,
    ASSIMP_SECONDS_ALLOWANCE = 10,

    // Bounds the readers' recursion, and libyaml's time, which is quadratic in depth.
    DEEPEST_YAML = 100,
    // A few lines of aliases of aliases can stand for billions of nodes.
    MOST_ALIAS_GROWTH = 64,
    ALIAS_ALLOWANCE = 1 << 22,

    DEEPEST_PLACED_FILE = 16,
    DEEPEST_FBX_NODE = 64, // Of the syntax. Models may nest to any depth.
    DEEPEST_ASSIMP_NODE = 1024,

    // A 3MF package: all that is unpacked of it, its XML, and a slicer's print settings.
    ZIP_ALLOWANCE = 1 << 24,
    DEEPEST_3MF_ELEMENT = 100,
    LONGEST_3MF_TAG = 1 << 22,
    LARGEST_3MF_SETTINGS = 1 << 22,
    // A few components of components can stand for billions of meshes.
    DEEPEST_3MF_COMPONENT = 64,
    MOST_3MF_PLACEMENTS = 1000000,
    // Each digit of a slicer's painting can make a triangle.
    PAINT_ALLOWANCE = 1 << 22,
    MOST_PAINT_FOR_A_BYTE = 16,

    DEEPEST_INCLUDE = 64,
    // A few small files that each include the next twice would otherwise take for ever.
    MOST_INCLUDES = 50000,
    INCLUDE_ALLOWANCE = 1 << 28,
    DEEPEST_DEFINITION = 64, // Building them recurses.
    MOST_PARAMETERS = 256,   // Look-ups search the list, which any number of shapes may share.

    // Mitsuba's scenes have those limits too. Their tags take more memory than their text.
    MITSUBA_TEXT_ALLOWANCE = 1 << 24,
    MOST_MITSUBA_FOLDERS = 64, // Each is searched for every file.
    LONGEST_MITSUBA_PARAMETER = 256,

    // The child process that reads USD, STEP, MaterialX or .blend. The bytes are those of all its
    // files, and the time is for each pose.
    IMPORTER_MEMORY_ALLOWANCE_MIB = 4096,
    IMPORTER_MEMORY_FOR_A_BYTE = 256,
    IMPORTER_SECONDS_ALLOWANCE = 120,
    IMPORTER_BYTES_FOR_A_SECOND = 20000,
    MOST_WAITING_IMPORTERS = 4, // That stay for the next pose. Others start anew for each.

    DEEPEST_SHAPE = 256,
    MOST_PLACED_SHAPES = 100000000,
    MOST_GENERATED_TRIANGLES = 1 << 26,
    MOST_VALENCE = 256,             // For subdivision: faces at a vertex, or corners of a face.
    MOST_BORDER_FACES = 1 << 24,    // That the parts of a model's cage repeat of each other's.
    MOST_DEFORMED_POINTS = 1 << 24, // In one FBX mesh. Their numbers pass through floats.
    MOST_CURVE_SEGMENTS = 1 << 28,  // In one shape.
    MOST_PRIMITIVES = 0x7fffffff,

    DEEPEST_MIX = 32,
    // The kernel walks a graph of textures as a tree, by recursion. These bound its depth and cost:
    // for one texture, and for the blend that mixes of materials make of several.
    MOST_TEXTURES_IN_ONE = 256,
    MOST_TEXTURES_BLENDED = 1024,

    MOST_VOXELS_ACROSS = 4096,
    MOST_SPARSE_VOXELS_ACROSS = 16384,
    MOST_VOXELS = 0x7fffffff,
    MOST_GRIDS = 256,
    // In leaves of 8x8x8 voxels. One number in a file can stand for a hundred million.
    MOST_TILED_LEAVES = 1 << 22,
    MOST_RESAMPLED_LEAVES = 1 << 22,
    VOLUME_ALLOWANCE = 1 << 30,
    OPENVDB_SECONDS_ALLOWANCE = 10,
    OPENVDB_BYTES_FOR_A_SECOND = 1000000,
    // In mean free paths. Tracking takes about this many steps to cross the faintest voxel beside
    // the densest one.
    DEEPEST_VOXEL = 1000,

    MOST_IES_ANGLES = 1 << 14,     // Of either kind.
    MOST_PROFILE_TEXELS = 1 << 26, // Of all lights together.

    MOST_CURVES = 1 << 14, // With the kernel's copies they take 90 MB.
};

static inline double most_expanded(double packed_bytes, double allowance) {
    return allowance + MOST_EXPANSION * packed_bytes;
}

// For messages: follows "the limit is ", and takes the allowance >> 20, then MOST_EXPANSION.
#define EXPANSION_LIMIT "%d MiB plus %d times its packed size"
