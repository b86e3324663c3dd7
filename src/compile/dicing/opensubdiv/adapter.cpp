#include "compile/dicing/opensubdiv/adapter.h"

#include <memory>
#include <mutex>
#include <new>
#include <shared_mutex>
#include <vector>

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/far/topologyDescriptor.h>

using namespace OpenSubdiv;

namespace {

// Faces with the same neighbourhood share their patches. Where every crease has a sharpness of its
// own none do, so the cache has a limit.
class PatchCache : public Bfr::SurfaceFactoryCache {
    static constexpr size_t most_patches = 4096;
    mutable std::shared_mutex mutex;

    DataType Find(const KeyType &key) const override {
        std::shared_lock lock(mutex);
        return find(key);
    }

    DataType Add(const KeyType &key, const DataType &patch) override {
        std::unique_lock lock(mutex);
        return Size() < most_patches ? add(key, patch) : patch;
    }
};

using Factory = Bfr::RefinerSurfaceFactory<PatchCache>;

// One kind of value over a face.
struct Channel {
    Bfr::Surface<double> surface;
    std::vector<double> points;
};

void prepare(Channel &channel, const float *values, int width) {
    channel.points.resize(static_cast<size_t>(channel.surface.GetNumPatchPoints()) * width);
    channel.surface.GatherControlPoints(values, width, channel.points.data(), width);
    channel.surface.ComputePatchPoints(channel.points.data(), width);
}

const int *ints(const uint32_t *numbers) {
    return reinterpret_cast<const int *>(numbers);
}

Far::TopologyRefiner *create_refiner(const LimitCage &cage) {
    using Options = Sdc::Options;
    const Options::FVarLinearInterpolation linear_uvs[] = {
        Options::FVAR_LINEAR_CORNERS_PLUS1, Options::FVAR_LINEAR_NONE,
        Options::FVAR_LINEAR_CORNERS_ONLY,  Options::FVAR_LINEAR_CORNERS_PLUS2,
        Options::FVAR_LINEAR_BOUNDARIES,    Options::FVAR_LINEAR_ALL};
    Options options;
    options.SetFVarLinearInterpolation(linear_uvs[cage.linear_uvs]);
    options.SetVtxBoundaryInterpolation(cage.has_sharp_boundary_corners
                                            ? Options::VTX_BOUNDARY_EDGE_AND_CORNER
                                            : Options::VTX_BOUNDARY_EDGE_ONLY);
    Far::TopologyDescriptor::FVarChannel channel;
    channel.numValues = static_cast<int>(cage.corner_count);
    channel.valueIndices = ints(cage.value_of_corner);

    Far::TopologyDescriptor topology;
    topology.numVertices = static_cast<int>(cage.vertex_count);
    topology.numFaces = static_cast<int>(cage.face_count);
    topology.numVertsPerFace = ints(cage.counts);
    topology.vertIndicesPerFace = ints(cage.corners);
    topology.numCreases = static_cast<int>(cage.crease_count);
    topology.creaseVertexIndexPairs = ints(cage.creases);
    topology.creaseWeights = cage.crease_sharpness;
    topology.numCorners = static_cast<int>(cage.sharp_vertex_count);
    topology.cornerVertexIndices = ints(cage.sharp_vertices);
    topology.cornerWeights = cage.vertex_sharpness;
    topology.numFVarChannels = cage.corner_values ? 1 : 0;
    topology.fvarChannels = &channel;
    return Far::TopologyRefinerFactory<Far::TopologyDescriptor>::Create(
        topology, {cage.is_loop ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK, options});
}

} // namespace

struct LimitSurface {
    LimitCage cage;
    std::unique_ptr<Far::TopologyRefiner> refiner;
    std::unique_ptr<Factory> factory;
};

struct LimitFace {
    const LimitSurface *owner;
    Channel vertex, corner;
};

namespace {

LimitSurface *create_surface(const LimitCage *cage) try {
    // The surface is exact but for the last 1/8 of a face beside an irregular vertex, where a
    // Gregory patch stands in.
    const int smooth_levels = 3;
    auto surface = std::make_unique<LimitSurface>();
    surface->cage = *cage;
    surface->refiner.reset(create_refiner(*cage));
    if (!surface->refiner)
        return nullptr;
    surface->factory = std::make_unique<Factory>(
        *surface->refiner,
        Factory::Options().SetDefaultFVarID(0).SetApproxLevelSmooth(smooth_levels));
    return surface.release();
} catch (const std::bad_alloc &) {
    return nullptr;
}

void free_surface(LimitSurface *surface) {
    delete surface;
}

LimitFace *create_face(const LimitSurface *surface) {
    return new (std::nothrow) LimitFace{surface};
}

void free_face(LimitFace *face) {
    delete face;
}

bool choose_face(LimitFace *face, uint32_t number) try {
    const LimitCage &cage = face->owner->cage;
    if (!face->owner->factory->InitSurfaces(static_cast<int>(number), &face->vertex.surface,
                                            cage.corner_values ? &face->corner.surface : nullptr,
                                            nullptr, cage.corner_values ? 1 : 0))
        return false;
    prepare(face->vertex, cage.vertex_values, cage.vertex_width);
    if (cage.corner_values)
        prepare(face->corner, cage.corner_values, cage.corner_width);
    return true;
} catch (const std::bad_alloc &) {
    return false;
}

void evaluate(const LimitFace *face, uint32_t subface, double u, double v, LimitPoint *point) {
    const LimitCage &cage = face->owner->cage;
    const double given[] = {u, v};
    double at[] = {u, v};
    Bfr::Parameterization domain = face->vertex.surface.GetParameterization();
    if (domain.HasSubFaces())
        domain.ConvertNormalizedSubFaceToCoord(static_cast<int>(subface), given, at);
    face->vertex.surface.Evaluate(at, face->vertex.points.data(), cage.vertex_width, point->vertex,
                                  point->du, point->dv);
    if (cage.corner_values)
        face->corner.surface.Evaluate(at, face->corner.points.data(), cage.corner_width,
                                      point->corner);
}

} // namespace

const SubdivisionModule irradia_subdivision_1 = {create_surface, free_surface, create_face,
                                                 free_face,      choose_face,  evaluate};
