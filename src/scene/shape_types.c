#include "scene/shape_types.h"

#include "scene/types.h"

static const Param common[] = {
    {"material", PARAM_OBJECT,
     "Light grey if unset. On a group, instance or file it replaces the materials inside.",
     .kind = KIND_MATERIAL, OPTIONAL},
    {"transform", PARAM_TRANSFORM, "Moves the shape into place."},
    {"transform_end", PARAM_TRANSFORM, "Its transform when the shutter closes, for motion blur."},
};

static const Param centered[] = {
    {"center", PARAM_VECTOR, "Where its middle is."},
};

const Param displacement_params[DISPLACEMENT_PARAM_COUNT] = {
    {"displacement", PARAM_NUMBER,
     "If set, a height map that moves the surface along its normals. Mapping by position is in the "
     "shape's own coordinates.",
     TEXTURED, OPTIONAL},
    {"displacement_height", PARAM_NUMBER, "The height that 1 stands for, in the shape's own units.",
     DEFAULT(0.1)},
    {"displacement_midlevel", PARAM_NUMBER, "The value that leaves the surface where it is."},
    {"edge_length", PARAM_NUMBER,
     "If set, a subdivided or displaced surface is diced into edges no longer than this, in its "
     "own "
     "units, whatever the camera and the budget.",
     DEFAULT(1), POSITIVE, OPTIONAL},
};

#define SHARPNESS RANGE(0, FLT_MAX), .width = 1, OPTIONAL

static const Param mesh[] = {
    {"positions", PARAM_POINTS, "The vertices."},
    {"indices", PARAM_INDICES,
     "Three vertices for each triangle, anticlockwise from its front. In order if unset.",
     .width = 3, OPTIONAL},
    {"normals", PARAM_FLOATS, "One for each vertex. Faces are flat if unset.", .width = 3,
     OPTIONAL},
    {"uvs", PARAM_FLOATS, "Texture coordinates, with v running up the image.", .width = 2},
    {"uvs2", PARAM_FLOATS, "A second set of texture coordinates.", .width = 2},
    {"colors", PARAM_FLOATS, "Linear RGB, for the vertex_color texture.", .width = 3},
    {"alphas", PARAM_FLOATS, "The fourth channel of the vertex_color texture.", .width = 1},
    {"tangents", PARAM_FLOATS,
     "The direction of u, and the sign that makes normal x tangent the direction of v. Made as "
     "MikkTSpace does if unset.",
     .width = 4, OPTIONAL},
    {"corners", PARAM_INDICES, "The vertices of one polygon after another, in place of indices.",
     .width = 1},
    {"counts", PARAM_INDICES,
     "How many corners each polygon has, or one number for all. They are quads if unset.",
     .width = 1, OPTIONAL},
    {"uv_corners", PARAM_INDICES,
     "For each corner, its entry in uvs and uvs2. If unset, those have one for each vertex.",
     .width = 1, OPTIONAL},
    {"faces", PARAM_INDICES,
     "If set, only these polygons or triangles are drawn. The others still shape the surface.",
     .width = 1, OPTIONAL},
    {"subdivision", PARAM_WORD,
     "Renders the smooth limit surface of the faces, with normals of its own.",
     .words = "none|catmull-clark|loop"},
    {"levels", PARAM_INTEGER,
     "If set, a subdivided or displaced mesh has each edge halved this often, whatever its length.",
     DEFAULT(2), RANGE(0, 13), OPTIONAL},
    {"creases", PARAM_INDICES, "For subdivision: the two vertices of each sharp edge.", .width = 2},
    {"crease_sharpness", PARAM_FLOATS,
     "For how many levels each stays sharp, or one number for all. From 10 up, or if unset, for "
     "ever.",
     SHARPNESS},
    {"sharp_vertices", PARAM_INDICES, "For subdivision: vertices that stay pointed.", .width = 1},
    {"vertex_sharpness", PARAM_FLOATS, "As crease_sharpness, for those. For ever if unset.",
     SHARPNESS},
    {"boundary", PARAM_WORD,
     "What stays sharp on an open boundary: also the corners that have one face, or only its "
     "edges.",
     .words = "corners|edges"},
    {"linear_uvs", PARAM_WORD,
     "Where subdivision leaves UVs unsmoothed, as OpenSubdiv's face-varying linear interpolation.",
     .words = "corners-plus1|none|corners-only|corners-plus2|boundaries|all"},
};

static const Param sphere[] = {
    {"radius", PARAM_NUMBER, "Its radius.", DEFAULT(1), POSITIVE},
};

static const Param spheres[] = {
    {"centers", PARAM_POINTS, "One for each sphere."},
    {"radius", PARAM_NUMBER, "The radius of all, where radii is unset.", DEFAULT(1), POSITIVE},
    {"radii", PARAM_FLOATS, "One for each sphere.", POSITIVE, .width = 1},
    {"colors", PARAM_FLOATS, "Linear RGB, for the vertex_color texture.", .width = 3},
};

static const Param curves[] = {
    {"points", PARAM_POINTS, "The control points of every strand, one strand after another."},
    {"counts", PARAM_INDICES, "How many points each strand has. They are all one strand if unset.",
     .width = 1, OPTIONAL},
    {"basis", PARAM_WORD,
     "How the points shape a strand. A Bezier strand has 4, 7, 10 or more. The last two need 4, "
     "and do not reach their first and last points.",
     .words = "linear|bezier|bspline|catmull-rom"},
    {"profile", PARAM_WORD, "A tube, or a ribbon that faces each ray.", .words = "round|flat"},
    {"caps", PARAM_FLAG, "Whether strands have round ends, or are cut off and open.", DEFAULT(1)},
    {"radius", PARAM_NUMBER, "The radius everywhere, where radii is unset.", DEFAULT(0.01),
     POSITIVE},
    {"radii", PARAM_FLOATS, "One for each point, or for each strand.", NOT_NEGATIVE, .width = 1},
    {"colors", PARAM_FLOATS,
     "Linear RGB for each point or for each strand, for the vertex_color texture.", .width = 3},
    {"uvs", PARAM_FLOATS,
     "Texture coordinates for each point or for each strand. If unset, u runs along a strand and v "
     "across it.",
     .width = 2, OPTIONAL},
};

static const Param splats[] = {
    {"centers", PARAM_POINTS, "One for each splat."},
    {"scales", PARAM_FLOATS, "Each one's standard deviations along its own axes.", NOT_NEGATIVE,
     .width = 3},
    {"rotations", PARAM_FLOATS, "Quaternions, as x, y, z and w.", .width = 4},
    {"opacities", PARAM_FLOATS, "Each one's alpha through its centre. 1 if unset.", UNIT,
     .width = 1, OPTIONAL},
    {"colors", PARAM_FLOATS,
     "sRGB-encoded, with 1 for white, as captures have them. Grey if unset.", .width = 3, OPTIONAL},
    {"harmonics", PARAM_FLOATS,
     "3, 8 or 15 rows for each splat in turn: its spherical harmonics from degree 1 up.",
     .width = 3},
    {"strength", PARAM_NUMBER, "The radiance that white stands for.", DEFAULT(1), RANGE(0, 1e30)},
};

static const Param quad[] = {
    {"size", PARAM_PAIR, "Its extent in x and z.", DEFAULT(1, 1), POSITIVE},
};

#define SEGMENTS RANGE(3, 4096)

static const Param disk[] = {
    {"radius", PARAM_NUMBER, "Its radius.", DEFAULT(1), POSITIVE},
    {"inner_radius", PARAM_NUMBER, "The radius of a hole.", NOT_NEGATIVE},
    {"segments", PARAM_INTEGER, "How many edges stand for the circle.", DEFAULT(128), SEGMENTS},
};

static const Param box[] = {
    {"size", PARAM_TRIPLE, "Its extent in x, y and z.", DEFAULT(1, 1, 1), POSITIVE},
};

static const Param cylinder[] = {
    {"radius", PARAM_NUMBER, "Its radius.", DEFAULT(1), POSITIVE},
    {"height", PARAM_NUMBER, "Its extent in y.", DEFAULT(1), POSITIVE},
    {"caps", PARAM_FLAG, "Whether its ends are closed.", DEFAULT(1)},
    {"segments", PARAM_INTEGER, "How many edges stand for the circle.", DEFAULT(128), SEGMENTS},
};

static const Param torus[] = {
    {"radius", PARAM_NUMBER, "From the centre to the middle of the tube.", DEFAULT(1), POSITIVE},
    {"tube_radius", PARAM_NUMBER, "The radius of the tube.", DEFAULT(0.25), POSITIVE},
    {"segments", PARAM_INTEGER, "Edges around the ring; the tube has half.", DEFAULT(192),
     SEGMENTS},
};

static const Param solid[] = {
    {"radius", PARAM_NUMBER, "From the centre to each corner.", DEFAULT(1), POSITIVE},
};

static const Param group[] = {
    {"objects", PARAM_OBJECTS, "The shapes in it.", .kind = KIND_SHAPE},
    {"lights", PARAM_OBJECTS, "Lights that are placed with it.", .kind = KIND_LIGHT},
};

static const Param instance[] = {
    {"of", PARAM_OBJECT, "The shape or group that it repeats.", .kind = KIND_SHAPE},
};

static const Param file[] = {
    {"path", PARAM_PATH, "Any model that Irradia reads."},
    {"materials", PARAM_OBJECTS, "Each replaces the file's material of the same name.",
     .kind = KIND_MATERIAL},
};

#define PLAIN                                                                                      \
    { PARAMS(common) }
#define CENTERED                                                                                   \
    { PARAMS(centered), PARAMS(common) }
#define DISPLACED                                                                                  \
    { PARAMS(displacement_params), PARAMS(common) }
#define CENTERED_DISPLACED                                                                         \
    { PARAMS(centered), PARAMS(displacement_params), PARAMS(common) }

static const ObjectType types[] = {
    [SHAPE_MESH] = {"mesh", "Triangles or polygons, or a subdivision surface.", PARAMS(mesh),
                    DISPLACED},
    [SHAPE_SPHERE] = {"sphere", "An exact sphere, with its poles on y.", PARAMS(sphere),
                      CENTERED_DISPLACED},
    [SHAPE_SPHERES] = {"spheres", "Many spheres of one material.", PARAMS(spheres), PLAIN},
    [SHAPE_CURVES] = {"curves", "Strands of one material: hair, fur, grass or wire.",
                      PARAMS(curves), PLAIN},
    [SHAPE_SPLATS] = {"splats",
                      "Gaussian splats. They show their own colours, and take no material.",
                      PARAMS(splats),
                      {{common + 1, COUNT_OF(common) - 1}}},
    [SHAPE_PLANE] = {"plane",
                     "Ground that reaches the horizon, facing +y. Textures repeat every unit.",
                     {0},
                     CENTERED},
    [SHAPE_QUAD] = {"quad", "A rectangle facing +y.", PARAMS(quad), CENTERED_DISPLACED},
    [SHAPE_DISK] = {"disk", "A disk facing +y.", PARAMS(disk), CENTERED_DISPLACED},
    [SHAPE_BOX] = {"box", "A box along the axes.", PARAMS(box), CENTERED_DISPLACED},
    [SHAPE_CYLINDER] = {"cylinder", "A cylinder around y.", PARAMS(cylinder), CENTERED_DISPLACED},
    [SHAPE_TORUS] = {"torus", "A ring around y.", PARAMS(torus), CENTERED_DISPLACED},
    [SHAPE_TETRAHEDRON] = {"tetrahedron", "Four faces; one is down.", PARAMS(solid),
                           CENTERED_DISPLACED},
    [SHAPE_CUBE] = {"cube", "Six faces; one is down. To give its edge, use box.", PARAMS(solid),
                    CENTERED_DISPLACED},
    [SHAPE_OCTAHEDRON] = {"octahedron", "Eight faces; one is down.", PARAMS(solid),
                          CENTERED_DISPLACED},
    [SHAPE_DODECAHEDRON] = {"dodecahedron", "Twelve faces; one is down.", PARAMS(solid),
                            CENTERED_DISPLACED},
    [SHAPE_ICOSAHEDRON] = {"icosahedron", "Twenty faces; one is down.", PARAMS(solid),
                           CENTERED_DISPLACED},
    [SHAPE_GROUP] = {"group", "Shapes that move together.", PARAMS(group), PLAIN},
    [SHAPE_INSTANCE] = {"instance", "Another copy of a shape, at little cost in memory.",
                        PARAMS(instance), PLAIN},
    [SHAPE_FILE] = {"file",
                    "A model from a file, stood upright, with its materials and lights.",
                    PARAMS(file),
                    {{import_params, IMPORT_PARAM_COUNT},
                     PARAMS(displacement_params),
                     PARAMS(common)}},
};

const KindTable shape_table = {"shape", types, COUNT_OF(types)};
