// NanoVDB's own accessors trust every offset in a file, so this walks the tree itself. The numbers
// are those of the library's PNanoVDB.h and IO.h.
#include "voxels/nanovdb.h"

#include <string.h>
#include <zlib.h>

#include "base/limits.h"
#include "voxels/blosc.h"

enum { CODEC_NONE, CODEC_ZIP, CODEC_BLOSC };
enum { MAJOR_VERSION = 32, CLASS_LEVEL_SET = 1 };
enum { FILE_HEADER_BYTES = 16, FILE_ENTRY_BYTES = 176 };

// Offsets in a grid, whose tree follows its header.
enum {
    GRID_VERSION = 16,
    GRID_BYTES = 32,
    GRID_NAME = 40,
    GRID_MATRIX = 296 + 88,
    GRID_TRANSLATION = 296 + 232,
    GRID_CLASS = 632,
    GRID_TYPE = 636,
    GRID_TREE = 672,
    GRID_HEADER_BYTES = GRID_TREE + 64
};

typedef enum { AS_FLOAT, AS_DOUBLE, AS_INT16, AS_INT32 } Encoding;

// Where the nodes of one type of value keep things.
typedef struct {
    uint32_t type;
    Encoding encoding;
    int width; // Numbers to a value.
    uint32_t root_bytes, tile_value, tile_bytes, table_stride, upper_table, lower_table, leaf_table;
    int code_bits; // If its leaves are quantised. Negative where each says for itself.
} Layout;

static const Layout layouts[] = {
    {1, AS_FLOAT, 1, 64, 20, 32, 8, 8256, 1088, 96},
    {2, AS_DOUBLE, 1, 96, 24, 32, 8, 8256, 1088, 128},
    {3, AS_INT16, 1, 64, 20, 32, 8, 8256, 1088, 96},
    {4, AS_INT32, 1, 64, 20, 32, 8, 8256, 1088, 96},
    {6, AS_FLOAT, 3, 96, 20, 32, 16, 8256, 1088, 128},
    {7, AS_DOUBLE, 3, 128, 24, 64, 24, 8288, 1120, 160},
    {13, AS_FLOAT, 1, 64, 20, 32, 8, 8256, 1088, 96, 4},
    {14, AS_FLOAT, 1, 64, 20, 32, 8, 8256, 1088, 96, 8},
    {15, AS_FLOAT, 1, 64, 20, 32, 8, 8256, 1088, 96, 16},
    {16, AS_FLOAT, 1, 64, 20, 32, 8, 8256, 1088, 96, -1},
};

#define NUMBER_AT(Type, bytes) (*(Type *)memcpy(&(Type){0}, bytes, sizeof(Type)))

static const Layout *layout_of(const char *grid) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].type == NUMBER_AT(uint32_t, grid + GRID_TYPE))
            return &layouts[i];
    return NULL;
}

static bool has_room(Bytes bytes, uint64_t start, uint64_t size) {
    return start <= bytes.size && size <= bytes.size - start;
}

static bool refuse(const VolumeFile *file) {
    return report_error(file->report, file->where,
                        "the file is cut short or damaged; copy or export it again");
}

// The last letter tells a file's header from a grid's, but only since version 32.6.
bool is_nanovdb(Bytes bytes) {
    return bytes.size >= 8 && memcmp(bytes.data, "NanoVDB", 7) == 0;
}

// Unpacking.

// Each chunk follows its size. ZIP has only one.
static bool unpack_chunks(const VolumeFile *file, const GridEntry *entry, Bytes to) {
    const size_t largest_blosc_chunk = 1 << 30;
    Bytes from = {file->bytes.data + entry->start, entry->size};
    while (to.size > 0) {
        if (from.size < 8 || !has_room(from, 8, NUMBER_AT(uint64_t, from.data)))
            return refuse(file);
        Bytes chunk = {from.data + 8, NUMBER_AT(uint64_t, from.data)};
        uLongf size = to.size;
        if (entry->codec == CODEC_BLOSC) {
            size = size < largest_blosc_chunk ? size : largest_blosc_chunk;
            if (!blosc_unpack(file, chunk, (Bytes){to.data, size}))
                return refuse(file);
        } else {
            int status = uncompress((Bytef *)to.data, &size, (const Bytef *)chunk.data, chunk.size);
            if (status == Z_MEM_ERROR)
                return report_no_memory(file->report);
            if (status != Z_OK || size != to.size)
                return refuse(file);
        }
        from = (Bytes){chunk.data + chunk.size, from.size - 8 - chunk.size};
        to = (Bytes){to.data + size, to.size - size};
    }
    return true;
}

// The caller frees `owned`, even after a failure.
static bool unpack(const VolumeFile *file, const GridEntry *entry, Bytes *grid, char **owned) {
    *grid = (Bytes){file->bytes.data + entry->start, entry->size};
    if (entry->codec != CODEC_NONE) {
        if (!(*owned = malloc(entry->unpacked_size + 1)))
            return report_no_memory(file->report);
        *grid = (Bytes){*owned, entry->unpacked_size};
        if (!unpack_chunks(file, entry, *grid))
            return false;
    }
    return (grid->size >= GRID_HEADER_BYTES && is_nanovdb(*grid)) || refuse(file);
}

// Where the root is, with its box and its count of tiles. 0 if it is outside the grid.
static uint64_t root_of(Bytes grid) {
    uint64_t root = GRID_TREE + NUMBER_AT(uint64_t, grid.data + GRID_TREE + 24);
    return has_room(grid, root, 28) ? root : 0;
}

// Listing.

static bool check_version(const VolumeFile *file, const char *at) {
    uint32_t major = NUMBER_AT(uint32_t, at) >> 21;
    return major == MAJOR_VERSION ||
           report_error(file->report, file->where,
                        "this is NanoVDB %u, and only %d is read; convert it again from its .vdb, "
                        "or use that",
                        major, MAJOR_VERSION);
}

static bool describe(const VolumeFile *file, Bytes grid, GridEntry *entry) {
    const Layout *layout = layout_of(grid.data);
    memcpy(entry->name, grid.data + GRID_NAME, sizeof entry->name - 1);
    entry->kind = !layout                                                          ? GRID_OTHER
                  : layout->width > 1                                              ? GRID_VECTOR
                  : NUMBER_AT(uint32_t, grid.data + GRID_CLASS) == CLASS_LEVEL_SET ? GRID_DISTANCES
                                                                                   : GRID_SCALAR;
    uint64_t root = root_of(grid);
    if (root == 0)
        return refuse(file);
    for (size_t row = 0; row < 3; row++) {
        memcpy(entry->placement.m[row], grid.data + GRID_MATRIX + 24 * row, 24);
        entry->placement.m[row][3] = NUMBER_AT(double, grid.data + GRID_TRANSLATION + 8 * row);
        entry->bounds.low.axis[row] = NUMBER_AT(int32_t, grid.data + root + 4 * row);
        entry->bounds.high.axis[row] = NUMBER_AT(int32_t, grid.data + root + 12 + 4 * row);
    }
    return true;
}

static bool add_entry(VolumeFile *file, GridEntry entry) {
    if (!has_room(file->bytes, entry.start, entry.size) || entry.codec > CODEC_BLOSC)
        return refuse(file);
    double unpacked = (double)entry.unpacked_size;
    for (size_t i = 0; i < file->grids.count; i++)
        unpacked += (double)file->grids.items[i].unpacked_size;
    if (unpacked > most_expanded((double)file->bytes.size, VOLUME_ALLOWANCE))
        return report_error(file->report, file->where,
                            "the file unpacks to too much; the limit is " EXPANSION_LIMIT,
                            VOLUME_ALLOWANCE >> 20, MOST_EXPANSION);
    Bytes grid;
    char *owned = NULL;
    bool ok = unpack(file, &entry, &grid, &owned) && describe(file, grid, &entry) &&
              (list_push(&file->grids, entry) || report_no_memory(file->report));
    free(owned);
    return ok;
}

// A header, an entry and a name for each grid, and then the grids. Moves `at` past them.
static bool list_segment(VolumeFile *file, size_t *at) {
    Bytes bytes = file->bytes;
    if (!has_room(bytes, *at, FILE_HEADER_BYTES) || !is_nanovdb((Bytes){bytes.data + *at, 8}))
        return refuse(file);
    const char *header = bytes.data + *at;
    if (!check_version(file, header + 8))
        return false;
    size_t count = NUMBER_AT(uint16_t, header + 12), next_entry = *at += FILE_HEADER_BYTES;
    for (size_t i = 0; i < count; i++) {
        if (!has_room(bytes, *at, FILE_ENTRY_BYTES))
            return refuse(file);
        *at += FILE_ENTRY_BYTES + (size_t)NUMBER_AT(uint32_t, bytes.data + *at + 136);
    }
    for (size_t i = 0; i < count && file->grids.count <= MOST_GRIDS; i++) {
        const char *listed = bytes.data + next_entry;
        GridEntry entry = {.start = *at,
                           .size = NUMBER_AT(uint64_t, listed + 8),
                           .unpacked_size = NUMBER_AT(uint64_t, listed),
                           .codec = NUMBER_AT(uint16_t, header + 14)};
        if (!add_entry(file, entry))
            return false;
        next_entry += FILE_ENTRY_BYTES + (size_t)NUMBER_AT(uint32_t, listed + 136);
        *at += entry.size;
    }
    return true;
}

static bool list_bare_grid(VolumeFile *file, size_t *at) {
    if (!has_room(file->bytes, *at, GRID_HEADER_BYTES))
        return refuse(file);
    const char *grid = file->bytes.data + *at;
    GridEntry entry = {.start = *at, .size = NUMBER_AT(uint64_t, grid + GRID_BYTES)};
    *at += entry.size;
    return check_version(file, grid + GRID_VERSION) && add_entry(file, entry);
}

bool nanovdb_list(VolumeFile *file) {
    bool are_bare = file->bytes.data[7] == '1', ok = true;
    for (size_t at = 0; ok && at < file->bytes.size && file->grids.count <= MOST_GRIDS;)
        ok = are_bare ? list_bare_grid(file, &at) : list_segment(file, &at);
    return ok;
}

// Reading.

typedef struct {
    const VolumeFile *file;
    Bytes bytes;
    const Layout *layout;
    SparseGrid *grid;
    uint64_t unvisited; // Bytes. It runs out where nodes share their children.
} Walk;

static bool visit(Walk *walk, uint64_t node, uint64_t size) {
    if (!has_room(walk->bytes, node, size) || size > walk->unvisited)
        return refuse(walk->file);
    walk->unvisited -= size;
    return true;
}

static size_t value_bytes(const Layout *layout) {
    static const size_t sizes[] = {[AS_FLOAT] = 4, [AS_DOUBLE] = 8, [AS_INT16] = 2, [AS_INT32] = 4};
    return sizes[layout->encoding] * (size_t)layout->width;
}

static float value_at(const Layout *layout, const char *at) {
    double number = 0, squares = 0;
    for (size_t i = 0; i < (size_t)layout->width; i++) {
        number = layout->encoding == AS_FLOAT    ? (double)NUMBER_AT(float, at + 4 * i)
                 : layout->encoding == AS_DOUBLE ? NUMBER_AT(double, at + 8 * i)
                 : layout->encoding == AS_INT16  ? NUMBER_AT(int16_t, at)
                                                 : NUMBER_AT(int32_t, at);
        squares += number * number;
    }
    return (float)(layout->width > 1 ? sqrt(squares) : number);
}

static bool is_set(const char *mask, size_t bit) {
    return (uint8_t)mask[bit / 8] >> bit % 8 & 1;
}

static bool read_leaf(Walk *walk, uint64_t node, const int32_t corner[3]) {
    enum { FLAGS = 15, VALUE_MASK = 16, MINIMUM = 80, QUANTUM = 84 };
    const Layout *layout = walk->layout;
    if (!visit(walk, node, layout->leaf_table))
        return false;
    const char *leaf = walk->bytes.data + node, *table = leaf + layout->leaf_table;
    size_t bits = layout->code_bits < 0   ? (size_t)1 << ((uint8_t)leaf[FLAGS] >> 5)
                  : layout->code_bits > 0 ? (size_t)layout->code_bits
                                          : 8 * value_bytes(layout);
    if (layout->code_bits != 0 && bits > 16)
        return refuse(walk->file);
    if (!visit(walk, node + layout->leaf_table, bits * LEAF_VOXELS / 8))
        return false;
    float values[LEAF_VOXELS] = {0};
    for (size_t i = 0; i < LEAF_VOXELS; i++) {
        const char *at = table + i * bits / 8;
        if (!is_set(leaf + VALUE_MASK, i) && !walk->grid->is_level_set)
            continue;
        if (layout->code_bits == 0) {
            values[i] = value_at(layout, at);
            continue;
        }
        unsigned code = bits == 16 ? NUMBER_AT(uint16_t, at)
                                   : (uint8_t)*at >> i * bits % 8 & ((1u << bits) - 1);
        values[i] =
            (float)code * NUMBER_AT(float, leaf + QUANTUM) + NUMBER_AT(float, leaf + MINIMUM);
    }
    return sparse_put_leaf(walk->grid, corner, values);
}

// An upper node has 32x32x32 children, which are lower nodes of 16x16x16 leaves.
static bool read_branch(Walk *walk, uint64_t node, bool is_upper, const int32_t corner[3]) {
    enum { VALUE_MASK = 32 };
    const Layout *layout = walk->layout;
    int32_t across = is_upper ? 32 : 16, side = is_upper ? 128 : LEAF_SIDE;
    int32_t count = across * across * across;
    size_t table = is_upper ? layout->upper_table : layout->lower_table;
    if (!visit(walk, node, table + (size_t)count * layout->table_stride))
        return false;
    const char *bytes = walk->bytes.data + node, *active = bytes + VALUE_MASK;
    bool ok = true;
    for (int32_t i = 0; ok && i < count; i++) {
        const char *slot = bytes + table + (size_t)i * layout->table_stride;
        int32_t at[3] = {corner[0] + i / across / across * side,
                         corner[1] + i / across % across * side, corner[2] + i % across * side};
        if (is_set(active + count / 8, (size_t)i)) {
            uint64_t child = node + NUMBER_AT(uint64_t, slot);
            ok = is_upper ? read_branch(walk, child, false, at) : read_leaf(walk, child, at);
        } else if (is_set(active, (size_t)i) || walk->grid->is_level_set) {
            ok = sparse_put_tile(walk->grid, at, side, value_at(layout, slot));
        }
    }
    return ok;
}

static bool read_root(Walk *walk) {
    enum { TILE_COUNT = 24, TILE_CHILD = 8, TILE_STATE = 16, UPPER_SIDE = 4096 };
    const Layout *layout = walk->layout;
    uint64_t root = root_of(walk->bytes),
             count = NUMBER_AT(uint32_t, walk->bytes.data + root + TILE_COUNT);
    bool ok = visit(walk, root, layout->root_bytes + count * layout->tile_bytes);
    for (uint64_t i = 0; ok && i < count; i++) {
        const char *tile = walk->bytes.data + root + layout->root_bytes + i * layout->tile_bytes;
        uint64_t key = NUMBER_AT(uint64_t, tile), child = NUMBER_AT(uint64_t, tile + TILE_CHILD);
        int32_t corner[3];
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = (int32_t)((uint32_t)(key >> (42 - 21 * axis)) << 12);
        if (child != 0)
            ok = read_branch(walk, root + child, true, corner);
        else if (NUMBER_AT(uint32_t, tile + TILE_STATE) || walk->grid->is_level_set)
            ok = sparse_put_tile(walk->grid, corner, UPPER_SIDE,
                                 value_at(layout, tile + layout->tile_value));
    }
    return ok;
}

bool nanovdb_read(const VolumeFile *file, const GridEntry *entry, SparseGrid *grid) {
    Bytes bytes;
    char *owned = NULL;
    bool ok = unpack(file, entry, &bytes, &owned) &&
              read_root(&(Walk){file, bytes, layout_of(bytes.data), grid, bytes.size});
    free(owned);
    return ok;
}
