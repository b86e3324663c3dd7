#include "compile/geometry/primitives.h"

#include "scene/shape_types.h"

// A mesh that is being written, with room for all that will be added.
typedef struct {
    Mesh *mesh;
    float *positions, *normals, *uvs;
    uint32_t *indices;
} Writer;

static bool writer_start(Writer *writer, Arena *arena, Mesh *mesh, size_t vertices,
                         size_t triangles, bool smooth) {
    *writer =
        (Writer){mesh, ARENA_NEW(arena, float, 3 * vertices),
                 smooth ? ARENA_NEW(arena, float, 3 * vertices) : NULL,
                 ARENA_NEW(arena, float, 2 * vertices), ARENA_NEW(arena, uint32_t, 3 * triangles)};
    *mesh = (Mesh){.positions = writer->positions,
                   .normals = writer->normals,
                   .uvs = writer->uvs,
                   .indices = writer->indices};
    return writer->positions && (writer->normals || !smooth) && writer->uvs && writer->indices;
}

static void add_vertex(Writer *writer, Vec3 position, Vec3 normal, double u, double v) {
    size_t at = writer->mesh->vertex_count++;
    vec3_store(&writer->positions[3 * at], vec3_add(position, vec3(0, 0, 0))); // Turns -0 into 0.
    if (writer->normals)
        vec3_store(&writer->normals[3 * at], normal);
    writer->uvs[2 * at] = (float)u;
    writer->uvs[2 * at + 1] = (float)v;
}

static void add_triangle(Writer *writer, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = &writer->indices[3 * (size_t)writer->mesh->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

// Surfaces of revolution.

// A point of the outline that is turned around y. The outside is to the right as v grows.
typedef struct {
    double radius, y;
    double normal_radius, normal_y;
    double v;
    double disk_size; // If not 0, UVs are those of a picture of this size laid on the plane.
    bool starts_band; // It is not joined to the ring before it.
} Ring;

// Azimuth runs from -z through -x, +z and +x, so u = 0.5 + atan2(x, z) / 2 pi.
static void add_ring(Writer *writer, Ring ring, int segments) {
    for (int i = 0; i <= segments; i++) {
        double azimuth = 2 * M_PI * ((double)(i % segments) / segments - 0.5);
        double x = sin(azimuth), z = cos(azimuth);
        Vec3 position = vec3(ring.radius * x, ring.y, ring.radius * z);
        Vec3 normal = vec3(ring.normal_radius * x, ring.normal_y, ring.normal_radius * z);
        if (ring.disk_size > 0)
            add_vertex(writer, position, normal, 0.5 + position.x / ring.disk_size,
                       0.5 - ring.normal_y * position.z / ring.disk_size);
        else
            add_vertex(writer, position, normal, (double)i / segments, ring.v);
    }
}

static bool revolve(const Ring *rings, int count, int segments, Arena *arena, Mesh *mesh) {
    Writer writer;
    size_t vertices = (size_t)count * (size_t)(segments + 1);
    if (!writer_start(&writer, arena, mesh, vertices, 2 * vertices, true))
        return false;
    for (int r = 0; r < count; r++) {
        uint32_t upper = mesh->vertex_count, lower = upper - (uint32_t)(segments + 1);
        add_ring(&writer, rings[r], segments);
        for (int i = 0; r > 0 && !rings[r].starts_band && i < segments; i++) {
            if (rings[r - 1].radius != 0)
                add_triangle(&writer, lower + i, lower + i + 1, upper + i + 1);
            if (rings[r].radius != 0)
                add_triangle(&writer, lower + i, upper + i + 1, upper + i);
        }
    }
    return true;
}

static bool make_sphere(double radius, Arena *arena, Mesh *mesh) {
    enum { BANDS = SPHERE_SEGMENTS / 2 };
    Ring rings[BANDS + 1];
    for (int i = 0; i <= BANDS; i++) {
        double v = (double)i / BANDS, across = i % BANDS ? sin(M_PI * v) : 0, up = -cos(M_PI * v);
        rings[i] = (Ring){radius * across, radius * up, across, up, v};
    }
    return revolve(rings, BANDS + 1, SPHERE_SEGMENTS, arena, mesh);
}

// The tube's seam is on the inside of the ring.
static bool make_torus(double radius, double tube, int segments, Arena *arena, Mesh *mesh) {
    int bands = segments / 2 < 3 ? 3 : segments / 2;
    Ring *rings = ARENA_NEW(arena, Ring, (size_t)bands + 1);
    for (int i = 0; rings && i <= bands; i++) {
        double angle = 2 * M_PI * (i % bands) / bands, out = -cos(angle), up = -sin(angle);
        rings[i] = (Ring){radius + tube * out, tube * up, out, up, (double)i / bands};
    }
    return rings && revolve(rings, bands + 1, segments, arena, mesh);
}

static bool make_cylinder(const Object *shape, double radius, int segments, Arena *arena,
                          Mesh *mesh) {
    double top = object_number(shape, "height") / 2, size = 2 * radius;
    Ring rings[] = {
        {radius, -top, 1, 0, .v = 0},
        {radius, top, 1, 0, .v = 1},
        {radius, top, 0, 1, .disk_size = size, .starts_band = true},
        {0, top, 0, 1, .disk_size = size},
        {0, -top, 0, -1, .disk_size = size, .starts_band = true},
        {radius, -top, 0, -1, .disk_size = size},
    };
    return revolve(rings, object_flag(shape, "caps") ? COUNT_OF(rings) : 2, segments, arena, mesh);
}

bool primitive_revolve(const Object *shape, Arena *arena, Mesh *mesh) {
    ShapeType type = object_type_number(shape);
    double radius = object_number(shape, "radius");
    if (type == SHAPE_SPHERE)
        return make_sphere(radius, arena, mesh);
    int segments = (int)object_number(shape, "segments");
    if (type == SHAPE_TORUS)
        return make_torus(radius, object_number(shape, "tube_radius"), segments, arena, mesh);
    if (type == SHAPE_CYLINDER)
        return make_cylinder(shape, radius, segments, arena, mesh);
    Ring rings[] = {{radius, 0, 0, 1, .disk_size = 2 * radius},
                    {object_number(shape, "inner_radius"), 0, 0, 1, .disk_size = 2 * radius}};
    return revolve(rings, 2, segments, arena, mesh);
}

// Polyhedra. Each is given by its corners and the directions of its faces, which are the corners of
// its dual.

enum { MOST_POINTS = 20, MOST_SIDES = 5 };

// Far above rounding error, and far below any true difference in height on a unit solid.
static const double level_tolerance = 1e-6;

typedef struct {
    Vec3 items[MOST_POINTS];
    int count;
} Directions;

// Adds `seed` with each choice of signs, in the first `turns` cyclic orders of its coordinates.
static Directions with_images(Directions set, Vec3 seed, int turns) {
    for (; turns > 0; turns--, seed = vec3(seed.z, seed.x, seed.y)) {
        int zeros = (seed.x == 0) | (seed.y == 0) << 1 | (seed.z == 0) << 2;
        for (int signs = 0; signs < 8; signs++)
            if (!(signs & zeros))
                set.items[set.count++] =
                    vec3_normalize(box_corner((Box){vec3_scale(seed, -1), seed}, signs));
    }
    return set;
}

static Directions corners_of(ShapeType type) {
    const double golden = (1 + sqrt(5)) / 2, t = 1 / sqrt(3);
    const Directions none = {0}, cube = with_images(none, vec3(1, 1, 1), 1);
    switch (type) {
    case SHAPE_TETRAHEDRON:
        return (Directions){{vec3(t, t, t), vec3(t, -t, -t), vec3(-t, t, -t), vec3(-t, -t, t)}, 4};
    case SHAPE_OCTAHEDRON:
        return with_images(none, vec3(0, 1, 0), 3);
    case SHAPE_DODECAHEDRON:
        return with_images(cube, vec3(0, golden, 1 / golden), 3);
    case SHAPE_ICOSAHEDRON:
        return with_images(none, vec3(0, 1, golden), 3);
    default:
        return cube;
    }
}

static Directions faces_of(ShapeType type) {
    switch (type) {
    case SHAPE_TETRAHEDRON: {
        Directions faces = corners_of(type);
        for (int i = 0; i < faces.count; i++)
            faces.items[i] = vec3_scale(faces.items[i], -1);
        return faces;
    }
    case SHAPE_QUAD:
        return (Directions){{vec3(0, 1, 0)}, 1};
    case SHAPE_OCTAHEDRON:
        return corners_of(SHAPE_CUBE);
    case SHAPE_DODECAHEDRON:
        return corners_of(SHAPE_ICOSAHEDRON);
    case SHAPE_ICOSAHEDRON:
        return corners_of(SHAPE_DODECAHEDRON);
    default:
        return corners_of(SHAPE_OCTAHEDRON);
    }
}

static void turn_face_down(Directions *corners, Directions *faces) {
    Vec3 down = vec3(0, -1, 0), axis = vec3_cross(faces->items[0], down);
    if (vec3_length(axis) < level_tolerance)
        return;
    Transform turn = transform_rotate(axis, acos(vec3_dot(faces->items[0], down)) / radians(1));
    for (int i = 0; i < corners->count; i++)
        corners->items[i] = transform_vector(&turn, corners->items[i]);
    for (int i = 0; i < faces->count; i++)
        faces->items[i] = transform_vector(&turn, faces->items[i]);
}

static double angle_in(const Transform *frame, Vec3 point) {
    Vec3 local = transform_vector(frame, point);
    return atan2(local.y, local.x);
}

// The corners that reach farthest along the frame's z, anticlockwise around it.
static Directions outline_of(const Directions *corners, const Transform *frame) {
    double height = 0;
    for (int i = 0; i < corners->count; i++)
        height = fmax(height, transform_vector(frame, corners->items[i]).z);
    Directions outline = {0};
    for (int i = 0; i < corners->count; i++) {
        Vec3 corner = corners->items[i];
        if (transform_vector(frame, corner).z < height - level_tolerance)
            continue;
        int at = outline.count++;
        for (; at > 0 && angle_in(frame, outline.items[at - 1]) > angle_in(frame, corner); at--)
            outline.items[at] = outline.items[at - 1];
        outline.items[at] = corner;
    }
    return outline;
}

// A picture covers each face, upright on the sides and with u along x on the top and bottom.
static void add_face(Writer *writer, const Directions *corners, Vec3 normal, Vec3 scale) {
    Vec3 right = vec3_cross(vec3(0, 1, 0), normal);
    right = vec3_length(right) < level_tolerance ? vec3(1, 0, 0) : vec3_normalize(right);
    Transform axes = transform_from_axes(right, vec3_cross(normal, right), normal, vec3(0, 0, 0));
    Transform frame = transform_inverse(&axes);
    Directions outline = outline_of(corners, &frame);
    Box extent = box_empty();
    for (int i = 0; i < outline.count; i++)
        extent = box_grow(extent, transform_vector(&frame, outline.items[i]));

    uint32_t first = writer->mesh->vertex_count;
    double size = vec3_largest(box_size(extent));
    for (int i = 0; i < outline.count; i++) {
        Vec3 on_face = vec3_sub(transform_vector(&frame, outline.items[i]), extent.low);
        add_vertex(writer, vec3_mul(outline.items[i], scale), normal, on_face.x / size,
                   on_face.y / size);
        if (i >= 2)
            add_triangle(writer, first, first + i - 1, first + i);
    }
}

static Vec3 scale_of(const Object *shape, ShapeType type) {
    if (type != SHAPE_BOX && type != SHAPE_QUAD)
        return vec3_scale(vec3(1, 1, 1), object_number(shape, "radius"));
    Vec3 size = object_vec3(shape, "size");
    return vec3_scale(type == SHAPE_BOX ? size : vec3(size.x, 0, size.y), sqrt(3) / 2);
}

bool primitive_facet(const Object *shape, Arena *arena, Mesh *mesh) {
    ShapeType type = object_type_number(shape);
    Directions corners = corners_of(type), faces = faces_of(type);
    turn_face_down(&corners, &faces);
    Writer writer;
    size_t room = (size_t)faces.count * MOST_SIDES;
    if (!writer_start(&writer, arena, mesh, room, room, false))
        return false;
    for (int i = 0; i < faces.count; i++)
        add_face(&writer, &corners, faces.items[i], scale_of(shape, type));
    return true;
}

// The plane.

bool mesh_of_plane(double core, Arena *arena, Mesh *mesh) {
    enum { SQUARES = 3, GROWTH = 128 };
    Writer writer;
    if (!writer_start(&writer, arena, mesh, 4 * SQUARES, 8 * SQUARES, false))
        return false;
    double reach = core;
    for (uint32_t square = 0; square < SQUARES; square++, reach *= GROWTH) {
        for (uint32_t i = 0; i < 4; i++) {
            double u = i == 0 || i == 3 ? -reach : reach, v = i < 2 ? -reach : reach;
            add_vertex(&writer, vec3(u, 0, -v), vec3(0, 1, 0), u, v);
            uint32_t here = 4 * square + i, next = 4 * square + (i + 1) % 4;
            if (square > 0) {
                add_triangle(&writer, here, next, next - 4);
                add_triangle(&writer, here, next - 4, here - 4);
            } else if (i >= 2) {
                add_triangle(&writer, 0, i - 1, i);
            }
        }
    }
    return true;
}
