// A program that reads a .vdb file from its standard input, and writes the records of records.h.
// It is all that touches OpenVDB.
//
//     irradia-openvdb MOST_SECONDS MOST_BYTES [GRID]
//
// It lists the grids, or else gives the voxels of the one with that number.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "voxels/openvdb/records.h"

using namespace openvdb;

namespace {

FILE *output;

template <typename Data> void send(const Data &data) {
    if (fwrite(&data, sizeof data, 1, output) != 1)
        _exit(1);
}

// Freeing the grids would only take time.
[[noreturn]] void finish() {
    _exit(fflush(output) != 0);
}

template <typename Number> float number_of(Number value) {
    return float(value);
}

template <typename Number> float number_of(math::Vec3<Number> value) {
    return float(value.length());
}

// A level set's inactive values tell its inside from its outside. Any other's mean nothing.
template <typename Grid> void send_voxels(const Grid &grid) {
    bool takes_all = grid.getGridClass() == GRID_LEVEL_SET;
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        float values[512];
        for (Index i = 0; i < 512; i++)
            values[i] = takes_all || leaf->isValueOn(i) ? number_of(leaf->getValue(i)) : 0;
        Coord at = leaf->origin();
        send(VoxelRecord{RECORD_LEAF, {at.x(), at.y(), at.z()}});
        send(values);
    }
    auto tile = grid.tree().cbeginValueAll();
    for (tile.setMaxDepth(tile.getLeafDepth() - 1); tile; ++tile) {
        CoordBBox box = tile.getBoundingBox();
        Coord at = box.min();
        float value = number_of(*tile);
        if (takes_all ? value < 0 : tile.isValueOn())
            send(VoxelRecord{RECORD_TILE, {at.x(), at.y(), at.z()}, box.dim().x(), value});
    }
}

using Scalars = TypeList<FloatGrid, DoubleGrid, Int32Grid>;
using Vectors = TypeList<Vec3SGrid, Vec3DGrid>;

GridKind kind_of(const GridBase &grid) {
    auto nothing = [](const auto &) {};
    if (!grid.transform().isLinear())
        return GRID_IN_FRUSTUM;
    if (grid.apply<Scalars>(nothing))
        return grid.getGridClass() == GRID_LEVEL_SET ? GRID_DISTANCES : GRID_SCALAR;
    return grid.apply<Vectors>(nothing) ? GRID_VECTOR : GRID_OTHER;
}

void send_description(io::File &file, const std::string &name) {
    GridBase::Ptr grid = file.readGridMetadata(name);
    GridRecord record = {};
    snprintf(record.name, sizeof record.name, "%s", name.substr(0, name.rfind('[')).c_str());
    if (!grid->getName().empty())
        snprintf(record.name, sizeof record.name, "%s", grid->getName().c_str());
    record.kind = kind_of(*grid);
    auto low = grid->getMetadata<Vec3IMetadata>(GridBase::META_FILE_BBOX_MIN);
    auto high = grid->getMetadata<Vec3IMetadata>(GridBase::META_FILE_BBOX_MAX);
    CoordBBox box = low && high ? CoordBBox(Coord(low->value()), Coord(high->value()))
                                : file.readGrid(name)->evalActiveVoxelBoundingBox();
    Mat4d matrix = grid->transform().baseMap()->getAffineMap()->getMat4();
    for (int row = 0; row < 3; row++) {
        record.low[row] = box.min()[row];
        record.high[row] = box.max()[row];
        for (int column = 0; column < 4; column++)
            record.placement[row][column] = matrix(column, row);
    }
    send(VoxelRecord{RECORD_GRID});
    send(record);
}

// A file that was written to a stream does not say where its grids end. This throws if it ends
// first.
void check_streamed(const char *path) {
    enum { HAS_OFFSETS_AT = 20 };
    std::ifstream input(path, std::ios::binary);
    input.exceptions(std::ios::failbit);
    if (input.seekg(HAS_OFFSETS_AT).get() == 0)
        io::Stream whole(input.seekg(0), false);
}

void lower_limit(int resource, rlim_t most) {
    rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur) {
        limit = {most, most};
        setrlimit(resource, &limit);
    }
}

} // namespace

int main(int count, char **arguments) {
    if (count < 3 || !(output = fdopen(OPENVDB_OUTPUT, "w")))
        return 1;
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, strtoull(arguments[1], nullptr, 10));
    lower_limit(RLIMIT_AS, strtoull(arguments[2], nullptr, 10));
    send(VoxelRecord{RECORD_START});
    fflush(output);
    try {
        // Each thread would count against the cap on memory.
        tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
        initialize();
        const char *path = "/proc/self/fd/0";
        if (count == 3)
            check_streamed(path);
        io::File file(path);
        file.open(false);
        long number = 0;
        GridBase::ConstPtr grid;
        for (auto name = file.beginName(); name != file.endName(); ++name, number++) {
            if (count == 3)
                send_description(file, *name);
            else if (number == strtol(arguments[3], nullptr, 10))
                grid = file.readGrid(*name);
        }
        if (grid)
            grid->apply<Scalars::Append<Vectors>>([](const auto &typed) { send_voxels(typed); });
        send(VoxelRecord{RECORD_END});
        finish();
    } catch (const std::exception &error) {
        char text[GRID_NAME_SIZE] = {};
        bool has_ended = dynamic_cast<const std::ios::failure *>(&error) != nullptr;
        snprintf(text, sizeof text, "%s", has_ended ? "it is cut short" : error.what());
        send(VoxelRecord{RECORD_FAULT});
        send(text);
        finish();
    }
}
