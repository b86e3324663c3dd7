// How fast meshes load, beside Assimp: load [TRIANGLES [ours]]
//
// It writes a bumpy torus in each format, and reads it from the page cache on one thread. Times are
// the least CPU time of a few runs. Irradia's include making the normals that a file lacks; Assimp
// is given no post-processing, so it neither makes normals nor joins the vertices that it has
// split.
#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/formats.h"

enum { RUNS = 3 };

static Vec3 vertex_at(uint32_t vertex, uint32_t side) {
    uint32_t row = vertex / side;
    double u = 2 * M_PI * (vertex % side) / side, v = 2 * M_PI * row / side;
    double tube = 0.4 + 0.02 * sin(23 * u) * sin(11 * v), reach = 1 + tube * cos(v);
    return vec3(reach * sin(u), tube * sin(v), reach * cos(u));
}

static void triangle_at(uint32_t triangle, uint32_t side, uint32_t corners[3]) {
    uint32_t column = triangle / 2 % side, row = triangle / 2 / side;
    uint32_t right = (column + 1) % side, above = (row + 1) % side;
    corners[0] = row * side + column;
    corners[1] = (triangle % 2 ? above : row) * side + right;
    corners[2] = above * side + (triangle % 2 ? column : right);
}

static void write_text(FILE *file, uint32_t side, bool is_obj) {
    for (uint32_t i = 0; i < side * side; i++) {
        Vec3 p = vertex_at(i, side);
        fprintf(file, "%s%f %f %f\n", is_obj ? "v " : "", p.x, p.y, p.z);
    }
    for (uint32_t i = 0, c[3]; i < 2 * side * side; i++) {
        triangle_at(i, side, c);
        fprintf(file, "%s %u %u %u\n", is_obj ? "f" : "3", c[0] + is_obj, c[1] + is_obj,
                c[2] + is_obj);
    }
}

static void write_ply_header(FILE *file, uint32_t side, const char *encoding, const char *more) {
    fprintf(file, "ply\nformat %s 1.0\nelement vertex %u\n", encoding, side * side);
    fprintf(file, "property float x\nproperty float y\nproperty float z\n%s", more);
    fprintf(file, "element face %u\n", 2 * side * side);
    fprintf(file, "property list uchar int vertex_indices\nend_header\n");
}

static void write_point(FILE *file, Vec3 point) {
    float narrow[3];
    vec3_store(narrow, point);
    fwrite(narrow, sizeof narrow, 1, file);
}

static void write_obj(FILE *file, uint32_t side) {
    write_text(file, side, true);
}

static void write_text_ply(FILE *file, uint32_t side) {
    write_ply_header(file, side, "ascii", "");
    write_text(file, side, false);
}

static void write_binary(FILE *file, uint32_t side, bool has_normals) {
    write_ply_header(file, side, "binary_little_endian",
                     has_normals ? "property float nx\nproperty float ny\nproperty float nz\n"
                                 : "");
    for (uint32_t i = 0; i < side * side; i++) {
        Vec3 point = vertex_at(i, side), core = vec3_normalize(vec3(point.x, 0, point.z));
        write_point(file, point);
        if (has_normals)
            write_point(file, vec3_normalize(vec3_sub(point, core)));
    }
    for (uint32_t i = 0, corners[3]; i < 2 * side * side; i++) {
        triangle_at(i, side, corners);
        fputc(3, file);
        fwrite(corners, sizeof corners, 1, file);
    }
}

static void write_binary_ply(FILE *file, uint32_t side) {
    write_binary(file, side, false);
}

static void write_ply_with_normals(FILE *file, uint32_t side) {
    write_binary(file, side, true);
}

static void write_stl(FILE *file, uint32_t side) {
    uint32_t count = 2 * side * side, corners[3];
    fprintf(file, "%80s", "");
    fwrite(&count, sizeof count, 1, file);
    for (uint32_t i = 0; i < count; i++) {
        triangle_at(i, side, corners);
        write_point(file, vec3(0, 0, 0));
        for (int k = 0; k < 3; k++)
            write_point(file, vertex_at(corners[k], side));
        fwrite("\0", 2, 1, file);
    }
}

// Both return how many triangles they found.
typedef size_t LoadFunction(const char *path);

static size_t load_with_irradia(const char *path) {
    Report report;
    report_init(&report);
    Scene *scene = scene_create(&report);
    Loader loader = {scene};
    size_t count = scene && formats_load(&loader, path, NULL)
                       ? object_array(scene->sections[SECTION_OBJECTS].items[0], "indices").count
                       : 0;
    formats_free(&loader);
    scene_destroy(scene);
    report_free(&report);
    return count;
}

static size_t load_with_assimp(const char *path) {
    const struct aiScene *scene = aiImportFile(path, 0);
    size_t count = scene ? scene->mMeshes[0]->mNumFaces : 0;
    aiReleaseImport(scene);
    return count;
}

typedef struct {
    double seconds, peak_bytes;
} Cost;

// Each run has a process of its own, so that it starts with fresh memory and has its own peak.
static Cost measure(LoadFunction *load, const char *path, size_t triangles) {
    Cost cost = {INFINITY};
    for (int run = 0; run < RUNS; run++) {
        pid_t child = fork();
        if (child == 0)
            _exit(load(path) != triangles);
        int status;
        struct rusage use;
        if (child < 0 || wait4(child, &status, 0, &use) < 0 || status != 0)
            return (Cost){NAN, NAN};
        cost.seconds =
            fmin(cost.seconds, (double)(use.ru_utime.tv_sec + use.ru_stime.tv_sec) +
                                   1e-6 * (double)(use.ru_utime.tv_usec + use.ru_stime.tv_usec));
        cost.peak_bytes = 1024.0 * (double)use.ru_maxrss;
    }
    return cost;
}

static const struct {
    const char *name, *extension;
    void (*write)(FILE *file, uint32_t side);
} formats[] = {{"OBJ", ".obj", write_obj},
               {"text PLY", ".ply", write_text_ply},
               {"binary PLY", ".ply", write_binary_ply},
               {"+ normals", ".ply", write_ply_with_normals},
               {"binary STL", ".stl", write_stl}};

static bool compare(size_t format, uint32_t side, bool with_assimp) {
    char path[256];
    snprintf(path, sizeof path, P_tmpdir "/irradia-load-XXXXXX%s", formats[format].extension);
    FILE *file = fdopen(mkstemps(path, (int)strlen(formats[format].extension)), "wb");
    if (!file)
        return false;
    formats[format].write(file, side);
    double megabytes = 1e-6 * (double)ftell(file), triangles = 2.0 * side * side;
    fclose(file);
    Cost ours = measure(load_with_irradia, path, (size_t)triangles);
    printf("%-10s %7.1f %8.3f %7.0f %7.1f %7.0f", formats[format].name, megabytes, ours.seconds,
           megabytes / ours.seconds, 1e9 * ours.seconds / triangles, ours.peak_bytes / triangles);
    if (with_assimp) {
        Cost theirs = measure(load_with_assimp, path, (size_t)triangles);
        printf(" %9.3f %7.0f %6.1fx", theirs.seconds, theirs.peak_bytes / triangles,
               theirs.seconds / ours.seconds);
    }
    printf("\n");
    fflush(stdout);
    unlink(path);
    return isfinite(ours.seconds);
}

int main(int argc, char **argv) {
    double wanted = argc > 1 ? strtod(argv[1], NULL) : 2e6;
    if (!(wanted >= 1e3 && wanted <= 5e8)) {
        fprintf(stderr, "usage: load [TRIANGLES [ours]], with 1e3 to 5e8 triangles\n");
        return 2;
    }
    uint32_t side = (uint32_t)sqrt(wanted / 2);
    printf("%u triangles\n%-10s %7s %8s %7s %7s %7s", 2 * side * side, "", "MB", "seconds", "MB/s",
           "ns/tri", "B/tri");
    printf(argc > 2 ? "\n" : "  Assimp s   B/tri   ratio\n");
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        ok = compare(i, side, argc <= 2) && ok;
    return !ok;
}
