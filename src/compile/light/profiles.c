#include "compile/light/profiles.h"

#include "base/limits.h"
#include "compile/light/build.h"
#include "scene/placement.h"

typedef struct {
    const ProfileTable *table;
    size_t first; // Of the world's texels.
} Use;

typedef struct {
    const LightSources *sources;
    Report *report;
    LIST(Use) uses; // Any number of lights may share one.
    Map by_model;   // To 1 plus the number of a use.
    size_t texel_count;
    Digest digest; // Of the uses.
    LIST(LampProfile) records;
} Builder;

static size_t texel_count_of(const ProfileTable *table) {
    return (size_t)table->layout.width * (size_t)table->layout.height;
}

static void release_table(void *table) {
    free(((ProfileTable *)table)->texels);
}

// `key` stands for the model. False after a report.
static bool add_use(Builder *builder, const Object *light, const ProfileModel *model, Digest key) {
    Scene *scene = light->scene;
    Location reader_at = scene->at;
    scene->at = light->location;
    Bytes file = {0};
    bool ok = !model->path || scene_read_file(scene, model->path, &file);
    scene->at = reader_at;
    if (!ok)
        return false;
    key = model->path ? digest_bytes(key, file.data, file.size) : key;
    ProfileTable *table = cache_find(builder->sources->cache, key), made = {0};
    if (!table && (ok = profile_table_make(model, file, &made, builder->report)))
        table = cache_add(builder->sources->cache, key, &made, sizeof made, release_table);
    free(file.data);
    if (!ok) {
        release_table(&made);
        return false;
    }
    if (!table || !list_push(&builder->uses, ((Use){table, builder->texel_count})))
        return report_no_memory(builder->report);
    builder->digest = digest_number(builder->digest, key);
    builder->texel_count += texel_count_of(table);
    return builder->texel_count <= MOST_PROFILE_TEXELS ||
           report_error(builder->report, light->location,
                        "the lights' profiles and pictures may have at most %d texels in all",
                        MOST_PROFILE_TEXELS);
}

// NULL after a report.
static const Use *find_use(Builder *builder, const Object *light, const ProfileModel *model) {
    const double facts[] = {model->source, model->fov, model->is_linear, model->is_monochrome,
                            model->is_even};
    Digest key =
        digest_of(digest_text(digest_text(0, "profile"), model->path ? model->path : ""), facts);
    MapValue *known = map_insert(&builder->by_model, &key, sizeof key);
    if (!known) {
        report_set_no_memory(builder->report);
        return NULL;
    }
    if (known->number == 0 && add_use(builder, light, model, key))
        known->number = builder->uses.count;
    return known->number > 0 ? &builder->uses.items[known->number - 1] : NULL;
}

// A group that stretches the light turns its profile, and does not squeeze it.
static bool orient(const PlacedLight *placed, LampProfile *record, Vec3 *beam) {
    const Object *light = placed->light;
    Transform pose = transform_compose(placed->to_world, placement_in_parent(light));
    *beam = vec3_normalize(vec3_scale(transform_column(&pose, 2), -1));
    Vec3 right = vec3_normalize(vec3_cross(*beam, transform_column(&pose, 1)));
    vec3_store(record->beam, *beam);
    vec3_store(record->up, vec3_cross(right, *beam));
    vec3_store(record->right, vec3_scale(right, transform_determinant(&pose) < 0 ? -1 : 1));
    bool is_aimed = object_has(light, "at") || !object_param(light, "at")->is_optional;
    return !is_aimed || light_direction(placed, beam);
}

static bool add_record(Builder *builder, const PlacedLight *light, PlacedProfile *placed) {
    ProfileModel model = light_model(light->light).profile;
    if (model.source == PROFILE_NONE)
        return true;
    if (!model.path && !model.is_even)
        return report_error(builder->report, light->light->location,
                            "a %s light needs the 'path' of its picture", light->light->type->name);
    const Use *use = find_use(builder, light->light, &model);
    if (!use)
        return false;
    *placed = (PlacedProfile){use->table, (int32_t)builder->records.count};
    LampProfile record = use->table->layout;
    record.first = (int32_t)use->first;
    return orient(light, &record, &placed->beam) &&
           (list_push(&builder->records, record) || report_no_memory(builder->report));
}

static void release_texels(void *profiles) {
    buffer_release(&((Profiles *)profiles)->texels);
}

// They are kept, so that moving a light copies none. False when memory is out.
static bool join_texels(const Builder *builder, Profiles *profiles) {
    Profiles *joined = cache_find(builder->sources->cache, builder->digest), made = {0};
    if (!joined && buffer_allocate(&made.texels, builder->texel_count)) {
        for (const Use *use = builder->uses.items; use < builder->uses.items + builder->uses.count;
             use++)
            memcpy(made.texels.items + use->first, use->table->texels,
                   texel_count_of(use->table) * sizeof(ProfileTexel));
        joined =
            cache_add(builder->sources->cache, builder->digest, &made, sizeof made, release_texels);
    }
    if (joined)
        buffer_share(&profiles->texels, &joined->texels);
    return joined;
}

bool profiles_build(const LightSources *sources, Profiles *profiles, PlacedProfile *placed) {
    Builder builder = {sources, sources->scene->report, .digest = digest_text(0, "profiles")};
    bool ok = true;
    for (size_t i = 0; ok && i < sources->placed_count; i++)
        ok = add_record(&builder, &sources->placed[i], &placed[i]);
    if (ok && builder.records.count > 0) {
        ok = (join_texels(&builder, profiles) &&
              buffer_allocate(&profiles->records, builder.records.count)) ||
             report_no_memory(builder.report);
        for (size_t i = 0; ok && i < builder.records.count; i++)
            profiles->records.items[i] = builder.records.items[i];
    }
    list_free(&builder.records);
    list_free(&builder.uses);
    map_free(&builder.by_model);
    return ok;
}

double profile_toward(const Profiles *profiles, int32_t number, Vec3 direction) {
    const LampProfile *profile = &profiles->records.items[number];
    double x = vec3_dot(direction, vec3_load(profile->right));
    double y = vec3_dot(direction, vec3_load(profile->up));
    double z = vec3_dot(direction, vec3_load(profile->beam));
    double u = profile->is_projected ? x / z : fmod(atan2(y, x) / (2 * M_PI) + 1, 1);
    double v = profile->is_projected ? y / z : atan2(hypot(x, y), z) / M_PI;
    double column = floor(u * profile->scale[0] + profile->offset[0] + 0.5);
    double row = floor(v * profile->scale[1] + profile->offset[1] + 0.5);
    if (!(column >= 0 && column < profile->width && row >= 0 && row < profile->height) ||
        (profile->is_projected && z <= 0))
        return 0;
    size_t texel = (size_t)(profile->first + row * profile->width + column);
    return vec3_largest(vec3_load(profiles->texels.items[texel].color));
}
