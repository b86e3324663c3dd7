#include "compile/dicing/patch.h"

bool patch_choose(Patch *patch, uint32_t face) {
    const Cage *cage = patch->cage;
    patch->first_corner = cage->polygons.starts[face];
    patch->size = cage->polygons.starts[face + 1] - patch->first_corner;
    if (!cage->limit)
        return true;
    if (!patch->limit)
        patch->limit = cage->module->create_face(cage->limit);
    return patch->limit && cage->module->choose_face(patch->limit, face);
}

void patch_free(Patch *patch) {
    if (patch->limit)
        patch->cage->module->free_face(patch->limit);
}

Site patch_edge_site(const Patch *patch, uint32_t corner, double fraction) {
    static const Site triangle[] = {{0, 0}, {1, 0}, {0, 1}, {0, 0}};
    static const Site quad[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    if (patch_is_fan(patch))
        return (Site){1 - fraction, fraction, corner};
    const Site *outline = patch->size == 3 ? triangle : quad;
    return site_between(outline[corner], outline[corner + 1], fraction);
}

// The corners of the cage that a site lies between. A fan's centre counts for none.
typedef struct {
    int count;
    size_t corners[4];
    double weights[4];
} Blend;

static Blend blend_at(const Patch *patch, Site site) {
    size_t first = patch->first_corner;
    double s = site.s, t = site.t;
    if (patch_is_fan(patch))
        return (Blend){2, {first + site.sector, first + (site.sector + 1) % patch->size}, {s, t}};
    if (patch->size == 3)
        return (Blend){3, {first, first + 1, first + 2}, {1 - s - t, s, t}};
    return (Blend){4,
                   {first, first + 1, first + 2, first + 3},
                   {(1 - s) * (1 - t), s * (1 - t), s * t, (1 - s) * t}};
}

// `entries` has the element of `values` for each corner. NULL stands for the corners themselves.
static Vec3 blended(const Blend *blend, const float *values, size_t width,
                    const uint32_t *entries) {
    Vec3 sum = {0};
    for (int c = 0; values && c < blend->count; c++) {
        const float *value =
            &values[width * (entries ? entries[blend->corners[c]] : blend->corners[c])];
        for (size_t i = 0; i < width; i++)
            sum.axis[i] += blend->weights[c] * value[i];
    }
    return sum;
}

static Vec3 face_normal(const Polygons *polygons, size_t first_corner) {
    Vec3 p[3];
    for (size_t i = 0; i < 3; i++)
        p[i] = vec3_load(
            &polygons->vertices.positions[3 * (size_t)polygons->corners[first_corner + i]]);
    return vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]));
}

static void evaluate_flat(const Patch *patch, Site site, SurfacePoint *point) {
    const Polygons *polygons = &patch->cage->polygons;
    const Mesh *mesh = &polygons->vertices;
    Blend blend = blend_at(patch, site);
    Vec3 normal = blended(&blend, mesh->normals, 3, polygons->corners);
    if (vec3_dot(normal, normal) == 0)
        normal = face_normal(polygons, patch->first_corner);
    vec3_store(point->position, blended(&blend, mesh->positions, 3, polygons->corners));
    vec3_store(point->normal, vec3_normalize(normal));
    vec3_store(point->uv, blended(&blend, mesh->uvs, 2, polygons->uv_corners));
    vec3_store(point->uv2, blended(&blend, mesh->uvs2, 2, polygons->uv_corners));
    vec3_store(point->color, blended(&blend, mesh->colors, 3, polygons->corners));
    vec3_store(point->alpha, blended(&blend, mesh->alphas, 1, polygons->corners));
}

// A sector is half of the quad at each of its two corners. Returns the normal, or zero where the
// derivatives are too nearly in line to give one.
static Vec3 limit_at(const Patch *patch, Site site, LimitPoint *limit) {
    const double least_sine = 1e-6;
    double u = site.s, v = site.t, centre = 1 - site.s - site.t;
    uint32_t subface = 0;
    if (patch_is_fan(patch)) {
        bool is_first = site.s >= site.t;
        subface = is_first ? site.sector : (site.sector + 1) % patch->size;
        u = is_first ? centre + 2 * site.t : centre;
        v = is_first ? centre : centre + 2 * site.s;
    }
    patch->cage->module->evaluate(patch->limit, subface, u, v, limit);
    Vec3 du = vec3(limit->du[0], limit->du[1], limit->du[2]);
    Vec3 dv = vec3(limit->dv[0], limit->dv[1], limit->dv[2]), normal = vec3_cross(du, dv);
    return vec3_length(normal) > least_sine * (vec3_dot(du, du) + vec3_dot(dv, dv)) ? normal
                                                                                    : vec3(0, 0, 0);
}

static void evaluate_limit(const Patch *patch, Site site, SurfacePoint *point) {
    const double step_inward = 1e-3;
    LimitPoint limit = {0};
    Vec3 normal = limit_at(patch, site, &limit);
    if (vec3_dot(normal, normal) == 0) { // As at the smooth corner of a boundary.
        double middle = patch->size == 4 ? 1 / 2.0 : 1 / 3.0;
        normal = limit_at(patch, site_between(site, (Site){middle, middle}, step_inward),
                          &(LimitPoint){0});
    }
    vec3_store(point->normal, vec3_normalize(normal));
    for (int i = 0; i < 3; i++) {
        point->position[i] = (float)limit.vertex[i];
        point->color[i] = (float)limit.vertex[3 + i];
    }
    point->alpha[0] = (float)limit.vertex[6];
    for (int i = 0; i < 2; i++) {
        point->uv[i] = (float)limit.corner[i];
        point->uv2[i] = (float)limit.corner[2 + i];
    }
}

SurfacePoint patch_evaluate(const Patch *patch, Site site) {
    const double least_rise = 0.5;
    SurfacePoint point = {0};
    (patch->limit ? evaluate_limit : evaluate_flat)(patch, site, &point);
    if (patch->slants) { // However it slants, it rises by 1 along the normal.
        Blend blend = blend_at(patch, site);
        Vec3 normal = vec3_load(point.normal);
        Vec3 direction = vec3_add(normal, blended(&blend, patch->slants, 3, NULL));
        vec3_store(point.direction,
                   vec3_scale(direction, 1 / fmax(vec3_dot(direction, normal), least_rise)));
    }
    return point;
}
