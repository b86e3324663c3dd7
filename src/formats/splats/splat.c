// Kevin Kwok's .splat has no header, and 32 bytes for each splat.
#include "base/bad_download.h"
#include "base/span.h"
#include "formats/splats/list.h"
#include "formats/splats/splats.h"

enum {
    ROW_CENTER = 0,
    ROW_SCALES = 12,
    ROW_COLOR = 24,
    ROW_OPACITY = 27,
    ROW_ROTATION,
    ROW_SIZE = 32
};

static Splat decode(Span row) {
    const uint8_t *wxyz = &row.data[ROW_ROTATION];
    Splat splat = {.rotation = {wxyz[1] / 128.0 - 1, wxyz[2] / 128.0 - 1, wxyz[3] / 128.0 - 1,
                                wxyz[0] / 128.0 - 1},
                   .opacity = row.data[ROW_OPACITY] / 255.0};
    for (size_t i = 0; i < 3; i++) {
        splat.center.axis[i] = span_float(row, ROW_CENTER + 4 * i);
        splat.scales.axis[i] = span_float(row, ROW_SCALES + 4 * i);
        splat.color.axis[i] = row.data[ROW_COLOR + i] / 255.0;
    }
    return splat;
}

bool splat_read(Import *import) {
    Scene *scene = import->scene;
    Bytes file = import->bytes;
    const char *other = strncmp(file.data, "ply\nformat ", strlen("ply\nformat ")) == 0
                            ? "a PLY file; give it the extension .ply"
                            : bad_download_kind(file);
    if (other)
        return report_error(scene->report, scene->at, "the file is %s", other);
    if (file.size % ROW_SIZE != 0)
        return report_error(
            scene->report, scene->at,
            "the file's size is not a multiple of a splat's %d bytes; is it cut short?", ROW_SIZE);
    SplatList list;
    bool ok = splat_list_begin(&list, import, file.size / ROW_SIZE, 0);
    for (size_t at = 0; ok && at < file.size; at += ROW_SIZE) {
        Splat splat = decode((Span){(const uint8_t *)file.data + at, ROW_SIZE});
        splat_list_add(&list, &splat);
    }
    ok = ok && splat_list_finish(&list, splat_half_turn());
    splat_list_free(&list);
    return ok;
}
