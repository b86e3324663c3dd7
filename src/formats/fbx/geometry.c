#include "formats/fbx/geometry.h"

#include "base/limits.h"
#include "base/weld.h"
#include "formats/polygons/cages.h"

// What each corner of each triangle is in the file.
enum { OF_POINT, OF_CORNER, OF_POLYGON, ORIGIN_COUNT };

typedef struct {
    Fbx *fbx;
    FbxTree *tree;
    const FbxNode *node;
    FbxGeometry *result;
    MeshBuilder builder;
    PointList points;
    size_t point_count;
    IndexList origins[ORIGIN_COUNT];
} Mesher;

// Layer elements: the normals, colours, UVs or materials of points, corners or polygons.

typedef struct {
    int origin; // Of what it has a value for, or ORIGIN_COUNT where one value serves all.
    FbxArray values, indices;
} Element;

static Element open_element(FbxTree *tree, const FbxNode *node, const char *values,
                            const char *indices) {
    static const char *const mappings[] = {[OF_POINT] = "ByVertice ByVertex ByControlPoint",
                                           [OF_CORNER] = "ByPolygonVertex",
                                           [OF_POLYGON] = "ByPolygon",
                                           [ORIGIN_COUNT] = "AllSame"};
    const char *mapping = fbx_child_text(tree, node, "MappingInformationType");
    int origin = word_find((Word){mapping, strlen(mapping)}, mappings, COUNT_OF(mappings));
    if (origin < 0)
        return (Element){ORIGIN_COUNT};
    bool is_direct = strcmp(fbx_child_text(tree, node, "ReferenceInformationType"), "Direct") == 0;
    return (Element){origin, fbx_array(tree, node, values),
                     is_direct || !indices ? (FbxArray){0} : fbx_array(tree, node, indices)};
}

typedef struct {
    const char *name, *values, *indices;
    size_t stride, width; // The numbers that each value has in the file, and that are kept.
} ElementKind;

static const ElementKind normals = {"LayerElementNormal", "Normals", "NormalsIndex", 3, 3},
                         uvs = {"LayerElementUV", "UV", "UVIndex", 2, 2},
                         colors = {"LayerElementColor", "Colors", "ColorIndex", 4, 3};

// An element that is all zeros is left empty, as that is what programs write for "none".
static bool read_values(FbxArray array, const ElementKind *kind, FloatList *values) {
    bool is_blank = true;
    for (size_t i = 0; i + kind->stride <= array.count; i += kind->stride) {
        double value[3] = {0};
        for (size_t k = 0; k < kind->width; k++)
            is_blank &= (value[k] = fbx_item(array, i + k) + 0.0) == 0; // -0 becomes 0, to weld.
        if (!floats_add(values, value, kind->width))
            return false;
    }
    if (is_blank)
        list_free(values);
    return true;
}

// Most files repeat a value for each corner that has it. Corners with equal ones share a vertex.
static bool pick_values(const Mesher *mesher, Element element, const FloatList *values,
                        size_t width, IndexList *picks) {
    size_t count = values->count / width, corner_count = mesher->builder.indices.count;
    uint32_t *firsts = weld_keys(values->items, width, count);
    bool ok = firsts && list_reserve(picks, corner_count);
    for (size_t c = 0; ok && c < corner_count; c++) {
        size_t pick = element.origin == ORIGIN_COUNT ? 0 : mesher->origins[element.origin].items[c];
        if (element.indices.count > 0)
            pick = fbx_index(element.indices, pick, count);
        picks->items[picks->count++] = pick < count ? firsts[pick] : NO_INDEX;
    }
    free(firsts);
    return ok;
}

static bool attach_element(Mesher *mesher, const FbxNode *node, const ElementKind *kind,
                           VertexArray array) {
    Element element = open_element(mesher->tree, node, kind->values, kind->indices);
    FloatList values = {0};
    IndexList picks = {0};
    bool ok = read_values(element.values, kind, &values);
    if (array == VERTEX_COLOR)
        colors_decode(&values, 1);
    ok = ok && (values.count == 0 || (pick_values(mesher, element, &values, kind->width, &picks) &&
                                      builder_attach(&mesher->builder, array, &values, &picks)));
    list_free(&values);
    list_free(&picks);
    return ok;
}

static bool attach_elements(Mesher *mesher) {
    FbxTree *tree = mesher->tree;
    MeshBuilder *builder = &mesher->builder;
    FbxSurface *surface = &mesher->result->surface;
    bool ok =
        attach_element(mesher, fbx_child(tree, mesher->node, normals.name), &normals,
                       VERTEX_NORMAL) &&
        (builder_keep_normals(builder) || builder_smooth(builder, NULL)) &&
        attach_element(mesher, fbx_child(tree, mesher->node, colors.name), &colors, VERTEX_COLOR);
    const FbxNode *set = fbx_child(tree, mesher->node, uvs.name);
    for (size_t i = 0; i < COUNT_OF(surface->uv_sets); i++) {
        surface->uv_sets[i] = fbx_child_text(tree, set, "Name");
        ok = ok && (i >= 2 || attach_element(mesher, set, &uvs, i == 0 ? VERTEX_UV : VERTEX_UV2));
        set = set ? fbx_find(tree, set->next, uvs.name) : NULL;
    }
    surface->has_colors = builder->arrays[VERTEX_COLOR].count > 0;
    return ok || fbx_no_memory(tree);
}

// Polygons.

// A material that no model could have counts as the first.
static bool add_polygon(Mesher *mesher, const IndexList corners[ORIGIN_COUNT], Element materials) {
    size_t most = mesher->fbx->objects.count, polygon = corners[OF_POLYGON].items[0];
    size_t slot =
        fbx_index(materials.values, materials.origin == OF_POLYGON ? polygon : 0, most) % most;
    if (slot >= mesher->result->mesh_count)
        mesher->result->mesh_count = slot + 1;
    bool ok = builder_begin_part(&mesher->builder, (uint32_t)slot) &&
              builder_add_face(&mesher->builder, corners[OF_POINT].items, corners[OF_POINT].count);
    for (int i = 0; ok && i < ORIGIN_COUNT; i++)
        ok = corners_add(&mesher->origins[i], corners[i].items, corners[i].count);
    return ok;
}

// A polygon's last index is written as its complement, which is negative.
static bool read_polygons(Mesher *mesher, IndexList corners[ORIGIN_COUNT]) {
    FbxTree *tree = mesher->tree;
    FbxArray indices = fbx_array(tree, mesher->node, "PolygonVertexIndex");
    Element materials = open_element(tree, fbx_child(tree, mesher->node, "LayerElementMaterial"),
                                     "Materials", NULL);
    for (size_t c = 0, polygon = 0; c < indices.count; c++) {
        double index = fbx_item(indices, c), point = index < 0 ? -1 - index : index;
        if (!(point >= 0 && point < (double)mesher->point_count))
            return fbx_error(tree, mesher->node, "a face uses vertex %g, but its mesh has %zu",
                             point, mesher->point_count);
        if (!list_push(&corners[OF_POINT], (uint32_t)point) ||
            !list_push(&corners[OF_CORNER], (uint32_t)c) ||
            !list_push(&corners[OF_POLYGON], (uint32_t)polygon))
            return fbx_no_memory(tree);
        if (index >= 0 && c + 1 < indices.count)
            continue;
        if (!add_polygon(mesher, corners, materials))
            return fbx_no_memory(tree);
        polygon++;
        for (int i = 0; i < ORIGIN_COUNT; i++)
            corners[i].count = 0;
    }
    return fbx_ok(tree);
}

static bool read_points_and_polygons(Mesher *mesher) {
    FbxArray numbers = fbx_array(mesher->tree, mesher->node, "Vertices");
    PointList *points = &mesher->points;
    mesher->point_count = numbers.count / 3;
    if (!list_reserve(points, mesher->point_count))
        return fbx_no_memory(mesher->tree);
    for (; points->count < mesher->point_count; points->count++)
        points->items[points->count] = fbx_triple(numbers, points->count);
    IndexList corners[ORIGIN_COUNT] = {0};
    bool ok = read_polygons(mesher, corners);
    for (int i = 0; i < ORIGIN_COUNT; i++)
        list_free(&corners[i]);
    return ok;
}

// Meshes.

// The builder splits and drops vertices, and the deformer must know which point each came from. So
// each carries its point's number, in the place of its alpha.
static bool number_points(Mesher *mesher) {
    if (mesher->point_count > MOST_DEFORMED_POINTS)
        return report_error(mesher->tree->scene->report, fbx_location(mesher->tree, mesher->node),
                            "a mesh with a skin or blend shapes may have %d points; split it",
                            MOST_DEFORMED_POINTS);
    for (size_t i = 0; i < mesher->point_count; i++)
        if (!list_push(&mesher->builder.arrays[VERTEX_ALPHA], (float)i))
            return fbx_no_memory(mesher->tree);
    return true;
}

static bool bind_deformer(Fbx *fbx, const FbxGeometry *geometry) {
    for (size_t i = 0; i < geometry->mesh_count; i++) {
        Object *mesh = geometry->meshes[i];
        if (mesh &&
            !(fbx_deformer_add(fbx, geometry->deformer, mesh, object_array(mesh, "alphas").data) &&
              object_unset(mesh, "alphas")))
            return false;
    }
    return true;
}

static bool make_meshes(Mesher *mesher, const FbxObject *object) {
    FbxTree *tree = mesher->tree;
    FbxGeometry *geometry = mesher->result;
    MeshBuilder *builder = &mesher->builder;
    if (builder->indices.count == 0) {
        if (mesher->point_count > 0)
            fbx_warning(tree, mesher->node, "meshes with no faces are left out");
        geometry->mesh_count = 0;
        return true;
    }
    geometry->deformer = fbx_read_deformer(mesher->fbx, object, mesher->point_count);
    builder->cage.kind = geometry->deformer ? NO_CAGE : cages_wanted(mesher->fbx->import);
    tree->scene->at = fbx_location(tree, mesher->node);
    if (!fbx_ok(tree) || (geometry->deformer && !number_points(mesher)) ||
        !fbx_spend(tree, (double)(geometry->mesh_count * sizeof(Object *))) ||
        !(geometry->meshes = fbx_alloc(tree, geometry->mesh_count, sizeof(Object *))) ||
        !builder_take_positions(builder, &mesher->points, tree->scene) ||
        !(builder_triangulate(builder, mesher->origins, ORIGIN_COUNT) || fbx_no_memory(tree)) ||
        !attach_elements(mesher) || !builder_make_parts(builder, tree->scene, geometry->meshes))
        return false;
    geometry->bounds = builder->bounds;
    geometry->surface.size = builder->diagonal;
    return fbx_ok(tree) && (!geometry->deformer || bind_deformer(mesher->fbx, geometry));
}

FbxGeometry *fbx_read_geometry(Fbx *fbx, const FbxObject *object) {
    Mesher mesher = {fbx, &fbx->tree, object->node, fbx_alloc(&fbx->tree, 1, sizeof(FbxGeometry))};
    bool ok = mesher.result && read_points_and_polygons(&mesher) && make_meshes(&mesher, object);
    fbx->tree.scene->at = fbx_location(&fbx->tree, NULL);
    builder_free(&mesher.builder);
    list_free(&mesher.points);
    for (int i = 0; i < ORIGIN_COUNT; i++)
        list_free(&mesher.origins[i]);
    return ok ? mesher.result : NULL;
}
