/* Irradia: a physically based ray tracer.
 *
 * Make a context, fill a scene (from a file, or object by object), make a render of it, run the
 * render, and read or save the picture. docs/scene-reference.md lists every type and parameter.
 *
 * A call that can fail returns a status, and leaves a message in the context. The library never
 * prints or exits. Text is UTF-8 and is copied. A context and all that is made from it may be used
 * by one thread at a time; separate contexts share nothing. Destroying NULL does nothing. */
#ifndef IRRADIA_H
#define IRRADIA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define IR_API __attribute__((visibility("default")))

typedef struct ir_context ir_context;
typedef struct ir_scene ir_scene;
typedef struct ir_object ir_object;
typedef struct ir_render ir_render;
typedef struct ir_image ir_image;

/* Later versions may tell more kinds of failure apart, so take all but IR_OK as one. */
typedef int ir_status;
enum {
    IR_OK = 0,
    IR_ERROR = 1, /* Bad input, a wrong name, type or range, or a failed read or write. */
    IR_OUT_OF_MEMORY = 2,
    IR_CANCELLED = 3
};

/* The type of the numbers in an array. */
typedef int ir_format;
enum {
    IR_UINT8 = 1,
    IR_UINT16 = 2,
    IR_UINT32 = 3,
    IR_INT32 = 4,
    IR_INT64 = 5,
    IR_FLOAT32 = 6,
    IR_FLOAT64 = 7
};

/* Such as "0.1.0". */
IR_API const char *ir_version(void);

/* ---- Contexts: threads, messages, and how work is done ---- */

/* NULL when memory is out. Destroy a context after everything that was made from it. */
IR_API ir_context *ir_context_create(void);
IR_API void ir_context_destroy(ir_context *context);

/* Sets an option, from text:
 *   threads  How many threads work. 0, the default, is one for each CPU that the process may use.
 *   device   What takes the samples: auto, the default, cpu, cuda, cuda:N or emulated. See
 *            docs/gpu.md.
 *   local_rank  For processes that share a machine: auto and cuda take the GPU with this number,
 *            modulo how many there are.
 *   isa      The instruction set: auto, avx512, avx2, sse4.1, neon or scalar.
 *   batch    How many paths a thread traces together, from 1 to 4096. It never changes the picture.
 *   strict   true makes every warning an error.
 *   python   The Pythons that may read USD, STEP, MaterialX and .blend files, with colons between.
 *            An empty one stands for the usual places. The default is IRRADIA_PYTHON, or those.
 *   confine  A folder. From now on no scene, nor any file that one names, nor an image, is read
 *            from outside it, even through a link. Without it, a model's own paths may lead only
 *            into its folder, or a "textures" folder beside that. See docs/safety.md. */
IR_API ir_status ir_context_set(ir_context *context, const char *name, const char *value);

/* Ends the child process that is reading such a file, so that the call which waits for it returns
 * IR_CANCELLED. It has no effect on other work. Any thread or signal handler may call it. */
IR_API void ir_context_cancel_import(ir_context *context);

/* Frees the scene and the working memory that the context keeps on a GPU between renders. */
IR_API void ir_context_trim(ir_context *context);

/* Why the last call failed, as "FILE:LINE: what is wrong; what to do". Valid until the next call.
 */
IR_API const char *ir_error(const ir_context *context);

/* Has `function` called for each thing that is approximated or ignored. It may be called from any
 * of the context's threads, one at a time, and must not call the library. */
typedef void ir_warning_function(void *user, const char *message);
IR_API void ir_on_warning(ir_context *context, ir_warning_function *function, void *user);

/* The parameter tables as JSON: every type, with its parameters' defaults, ranges and meanings,
 * and the command-line options of settings.
 * Like all JSON from the library, it belongs to the context and is valid until the next call. */
IR_API ir_status ir_describe_types(ir_context *context, const char **json);

/* A JSON list of the CPU and each NVIDIA GPU. Each has "device", the option's value that chooses
 * it, and "problem", which is null if it can be used. docs/gpu.md has the other keys. */
IR_API ir_status ir_describe_devices(ir_context *context, const char **json);

/* Only the list of the types of settings, such as "image" and "render", which is much shorter. */
IR_API ir_status ir_describe_settings(ir_context *context, const char **json);

/* The names of a file's material variants, as a JSON list, without loading it. The list is empty
 * for all but glTF. */
IR_API ir_status ir_describe_variants(ir_context *context, const char *path, const char **json);

/* ---- Scenes ---- */

IR_API ir_status ir_scene_create(ir_context *context, ir_scene **scene);
IR_API void ir_scene_destroy(ir_scene *scene);

/* Adds a file's contents to the scene. A bare model also brings a studio to light it. The scene's
 * "import" settings choose the pose and variant; "time" and "variant" may also be set afterwards,
 * and the file is not read again. After a failure the scene may hold a part.
 * A model's textures are read now, but the pictures, grids and spectra that a scene file or a
 * parameter names are read when a render is made. */
IR_API ir_status ir_scene_load(ir_scene *scene, const char *path);

/* Makes an object of the given type, and gives a handle to it (see ir_object_release). Sections are
 * those of the scene file: "objects", "lights", "cameras", "materials", "textures", "media" and
 * "shapes" (which only appear through groups and instances) grow by one; "camera" and "environment"
 * are replaced. `name` may be NULL. */
IR_API ir_status ir_scene_add(ir_scene *scene, const char *section, const char *type,
                              const char *name, ir_object **object);

/* Finds "camera", "environment", "image", "render", "stage" or "import", or a member of a section
 * by name or position, such as "materials.glass", "objects.0" or "objects.-1", the last. A path may
 * go on through links and lists: "objects.table.objects.2.material". Of members that share a
 * name, it gives the first. */
IR_API ir_status ir_scene_find(ir_scene *scene, const char *path, ir_object **object);

/* The same for all that share it, or for all the members of a section, such as "lights". Fills at
 * most `*count` of `objects`, and then sets `*count` to how many there are. */
IR_API ir_status ir_scene_find_all(ir_scene *scene, const char *path, ir_object **objects,
                                   size_t *count);

/* Takes an object out of the scene, wherever it is used: out of its section and its groups, along
 * with the instances of it. A parameter that links to it returns to its default, the environment
 * leaves darkness, and the camera gives way to one that frames the scene. */
IR_API ir_status ir_object_remove(ir_object *object);

/* Gives back a handle from ir_scene_add, ir_scene_find or ir_scene_find_all, once for each time
 * that it was given. It is never needed: a handle that is kept is valid as long as the scene, and
 * an object that was removed can be linked again through it. But an object is only freed once the
 * scene does not use it and all its handles are back. It takes NULL, and leaves ir_error as it was.
 */
IR_API void ir_object_release(ir_object *object);

/* Sets anything from YAML text: ("materials.glass.ior", "1.7"), ("environment", "{type: sky}").
 * ("camera", NAME) or ("camera", POSITION) chooses one of the scene's cameras.
 * ("objects.+", "{type: sphere}") adds a member to a section. "null" returns a parameter to its
 * default, and takes a member out of its section, though what links to it still has it. A name
 * that several members share stands for them all. A refusal changes nothing. */
IR_API ir_status ir_scene_set(ir_scene *scene, const char *path, const char *value);

/* Make one change of the calls between them, which is all taken back if `keep` is 0; objects that
 * it added may then only be released. Those calls may add, set, move, remove, find and get, but not
 * load, describe or render. Changes nest. Ending keeps the last message, and does nothing if no
 * change has begun. */
IR_API ir_status ir_scene_begin_change(ir_scene *scene);
IR_API void ir_scene_end_change(ir_scene *scene, int keep);

/* What a path holds, as JSON. A section gives its members' names. An object gives its type and the
 * parameters that are set, where links appear as names and arrays as their lengths. A parameter
 * gives its value, its default, or null. */
IR_API ir_status ir_scene_get(ir_scene *scene, const char *path, const char **json);

/* Gives the scene's camera a pose and intrinsics, and "image.size" their "w" and "h". The JSON is
 * one camera of NeRF or OpenCV, as ir_render_describe gives it and docs/cameras.md defines it.
 * The camera's "at" becomes the point one unit ahead. */
IR_API ir_status ir_scene_set_camera(ir_scene *scene, const char *json);

/* Counts, bounds, cameras, animations, variants, the files read and memory, as JSON. */
IR_API ir_status ir_scene_describe(ir_scene *scene, const char **json);

/* Goes through the scene's inputs: the absolute path of every file that it has read or named so
 * far, used or not, even in a load that failed. A NULL `previous` gives the first, and NULL follows
 * the last. They are valid until another call on the scene. */
IR_API const char *ir_scene_next_input(const ir_scene *scene, const char *previous);

/* ---- Parameters ----
 *
 * A NULL object, as a failed call leaves, gives IR_ERROR and keeps that call's message. */

/* Numbers, flags (0 or 1), vectors, colours, and transforms (the 12 or 16 numbers of a matrix that
 * multiplies column vectors, row by row). */
IR_API ir_status ir_set_number(ir_object *object, const char *name, double value);
IR_API ir_status ir_set_numbers(ir_object *object, const char *name, const double *values,
                                size_t count);

/* Choices, paths, names, and colours as "#rrggbb". */
IR_API ir_status ir_set_string(ir_object *object, const char *name, const char *value);

/* Materials, textures and shapes, from the same scene. */
IR_API ir_status ir_set_object(ir_object *object, const char *name, ir_object *value);
IR_API ir_status ir_set_objects(ir_object *object, const char *name, ir_object *const *values,
                                size_t count);

/* Copies `count` elements (such as the three numbers of a position), `stride` bytes apart. A stride
 * of 0 means packed. Positions given as doubles keep their precision far from the origin.
 * Integers are taken as they are, not scaled. */
IR_API ir_status ir_set_array(ir_object *object, const char *name, ir_format format,
                              const void *data, size_t count, size_t stride);

/* Returns a parameter to its default. */
IR_API ir_status ir_unset(ir_object *object, const char *name);

/* Reads a parameter that holds exactly `count` numbers, or one that holds a choice or text, which
 * is valid as long as the scene. */
IR_API ir_status ir_get_numbers(ir_object *object, const char *name, double *values, size_t count);
IR_API ir_status ir_get_string(ir_object *object, const char *name, const char **value);

/* Copies at most `*count` elements of an array to `data`, packed, and then sets `*count` to how
 * many there are. `data` may be NULL. Positions are as they were set, before any transform, and as
 * IR_FLOAT64 they keep their precision far from the origin. An array that is not set is an error.
 */
IR_API ir_status ir_get_array(ir_object *object, const char *name, ir_format format, void *data,
                              size_t *count);

/* ---- Moving and measuring ----
 *
 * These take shapes, lights, and cameras that have "from" and "at". They work in the scene's
 * coordinates, through the groups and instances around the object, so one that those show in
 * several places is an error. Measures are of the moment when the shutter opens, and come after
 * placed files have been read and posed; but while a change is open, files stay as they are.
 * A matrix is 4x4, row by row, and multiplies column vectors. */

/* Move an object from where it is. Its pose at the shutter's close follows, and an animation plays
 * on from the new place. A rotation is anticlockwise, seen from the tip of the axis. `pivot` is the
 * point that stays still, or NULL for the middle of the object's bounds. */
IR_API ir_status ir_object_translate(ir_object *object, const double offset[3]);
IR_API ir_status ir_object_rotate(ir_object *object, const double axis[3], double degrees,
                                  const double *pivot);
IR_API ir_status ir_object_scale(ir_object *object, const double factors[3], const double *pivot);
IR_API ir_status ir_object_apply_transform(ir_object *object, const double matrix[16]);

/* From the object's own coordinates to the scene's. A light or camera looks along its own -z. */
IR_API ir_status ir_get_transform(ir_object *object, double matrix[16]);

/* The smallest box around a shape, or the point where a light or camera is. Planes have no end and
 * are left out. Where nothing is left, `low` is infinity and `high` is minus infinity. */
IR_API ir_status ir_get_bounds(ir_object *object, double low[3], double high[3]);

/* A shape and all that is in it as one mesh, with three numbers for each vertex and each triangle.
 * The counts work as ir_get_array's, and either array may be NULL. A "sphere" gives a fine mesh; a
 * "plane" or "spheres" is an error. */
IR_API ir_status ir_get_triangles(ir_object *object, double *positions, size_t *vertex_count,
                                  uint32_t *indices, size_t *triangle_count);

/* ---- Renders ---- */

/* Takes a snapshot of the scene, which may then be changed or destroyed. The scene keeps what was
 * built, so its next render builds only what has changed. Renders share that memory, so destroy one
 * that is done with before making the next, or moving a shape must copy vertices. */
IR_API ir_status ir_render_create(ir_scene *scene, ir_render **render);
IR_API void ir_render_destroy(ir_render *render);

/* Hands the geometry that `other` has built to `scene`, such as a new load of the same file. Its
 * next render then builds only the shapes that differ. `other` may be NULL, and its renders stay
 * whole. */
IR_API void ir_scene_take_build(ir_scene *scene, ir_scene *other);

/* Takes the scene's "camera" and "image" anew, and nothing else, so nothing is rebuilt but
 * shapes that are diced by their size on the screen (see "render.redice"). The render
 * starts again, and gives the bits that a new one would; but if only the way that it is shown or
 * saved has changed (such as tonemap, exposure or passes), it keeps its samples. A camera or
 * setting that is refused leaves the render as it was. */
IR_API ir_status ir_render_update(ir_render *render, ir_scene *scene);

/* Gives the states that the passes "backward_flow" and "flow" lead to: renders of the same scene
 * and size, made before or after it was edited or posed. They need no samples, and may be changed
 * or destroyed afterwards. With NULL, as at first, that flow is of the motion while the shutter is
 * open. The render keeps its own samples. */
IR_API ir_status ir_render_set_neighbors(ir_render *render, const ir_render *previous,
                                         const ir_render *next);

/* What the render worked out, as JSON: "camera" (with intrinsics and pose as NeRF and OpenCV have
 * them), "bounds", "normalization", "exposure", and the "files" that were read. docs/cameras.md
 * defines them. */
IR_API ir_status ir_render_describe(ir_render *render, const char **json);

/* Has `function` called often, on the thread that runs the render, with the fraction done and the
 * number of samples taken in the whole picture. It may cancel the render, and call nothing else. */
typedef void ir_progress_function(void *user, double fraction, uint64_t samples);
IR_API void ir_render_on_progress(ir_render *render, ir_progress_function *function, void *user);

/* Renders until the picture has its samples, meets its noise target, or has used its time. */
IR_API ir_status ir_render_run(ir_render *render);

/* Adds that many samples to each pixel that is short of the noise target, if there is one. Any
 * series of steps gives the same bits as one run. */
IR_API ir_status ir_render_advance(ir_render *render, uint32_t samples);

/* Makes the run in progress, or else the next one, return IR_CANCELLED soon. The picture so far can
 * be read, and another run goes on from there. A read or save that is removing noise or tracing
 * passes just then returns IR_CANCELLED in its place, having written nothing and lost no samples.
 * Safe from any thread, and in a signal handler. A save that is past that point ends sooner, with
 * less compression. */
IR_API void ir_render_cancel(ir_render *render);

IR_API void ir_render_size(const ir_render *render, int *width, int *height);

/* Copies a pass into `size` bytes at `pixels`, from the top row down. Any pass can be read, whether
 * or not "image.passes" lists it; docs/passes.md defines them. As IR_FLOAT32, a pixel has
 *   4 numbers  color, and noisy, which is color before denoising: linear premultiplied RGBA
 *   3          normal, albedo, position
 *   2          uv, flow, backward_flow
 *   1          alpha, depth, roughness, metalness; and object, material and samples, which
 *              IR_UINT32 gives too.
 * IR_UINT8 gives RGBA to look at: for those two, tone-mapped sRGB with straight alpha.
 * If denoising fails, the result is an error that says so, and `pixels` has the noisy colour. */
IR_API ir_status ir_render_read(ir_render *render, const char *pass, ir_format format, void *pixels,
                                size_t size);

/* Whether the picture could be saved there: the extension is known, the folder can be written
 * and is not full, and the file is none of the scene's inputs. It lets a caller find out before a
 * long render. */
IR_API ir_status ir_render_check_path(ir_render *render, const char *path);

/* Only the last of those checks, for a file that the caller writes itself, such as a log. */
IR_API ir_status ir_render_check_output(ir_render *render, const char *path);

/* Saves the picture in the format that the extension names. A failure leaves an old file whole.
 * The passes that "image.passes" lists become layers of an EXR or, where the path holds "{pass}",
 * a file each, with color last. A .flo file takes only flow. If denoising fails, the noisy picture
 * is saved, and the result is an error that says so. */
IR_API ir_status ir_render_save(ir_render *render, const char *path);

/* The same at once, for a program that has been told to stop: the picture keeps its noise and
 * fireflies, has no passes but color, noisy and samples, and is marked as interrupted. */
IR_API ir_status ir_render_save_draft(ir_render *render, const char *path);

/* The metadata that a picture would get if it were saved now, as JSON; docs/passes.md defines it.
 * Before a run, it tells whether a file is already the picture of this render. */
IR_API ir_status ir_render_metadata(ir_render *render, const char **json);

/* Keeps a checkpoint, which need not exist yet, for this context: until it is unlocked by the same
 * path, or the context or process ends, any other is refused a lock on it and a save to it. Lock it
 * before loading it. Unlocking leaves ir_error as it was. */
IR_API ir_status ir_checkpoint_lock(ir_context *context, const char *path);
IR_API void ir_checkpoint_unlock(ir_context *context, const char *path);

/* Saves the samples so far as a checkpoint. A failure leaves an old file whole. */
IR_API ir_status ir_render_save_state(ir_render *render, const char *path);

/* Replaces the render's samples with a checkpoint's. One that is damaged, or of another scene or
 * other settings, is refused and changes nothing. Stopping rules, denoising and display may differ.
 * So may the build and the instruction set: the warning function then hears that the bits may
 * differ, which "strict" allows. docs/checkpoints.md says what is compared. */
IR_API ir_status ir_render_load_state(ir_render *render, const char *path);

/* For a program that works out its views from the scene's bounds or framing, which another version
 * may find a little different. From now on, what is set on "camera" and "stage" also matches a
 * checkpoint that was saved under the same name, such as "view 3 of 8". Call it before setting
 * them, and again for each view. */
IR_API ir_status ir_scene_name_view(ir_scene *scene, const char *name);

/* Times, counts, memory and the camera that was used, as JSON. */
IR_API ir_status ir_render_stats(ir_render *render, const char **json);

/* ---- Sharing a render among processes ----
 *
 * A picture is cut into tiles of 16x16 pixels, numbered from 0 along its rows from the top left. A
 * tile gets the same bits in any process that has the same scene, build and instruction set. */

/* Limits the render to the tiles part, part + count, part + 2 * count and so on. Runs, progress,
 * statistics, states and checkpoints then cover those alone. The other tiles keep their samples,
 * and the picture shows them all. A render starts as part 0 of 1. */
IR_API ir_status ir_render_set_part(ir_render *render, uint32_t part, uint32_t count);

/* The bytes of a checkpoint. They belong to the render, and are valid until it is asked again. */
IR_API ir_status ir_render_get_state(ir_render *render, const void **bytes, size_t *size);

/* Replaces the tiles that the bytes hold, whichever part they are, and keeps the rest. Refuses what
 * ir_render_load_state would: damage, another scene or other settings. */
IR_API ir_status ir_render_put_state(ir_render *render, const void *bytes, size_t size);

/* Saves a checkpoint that also has all that ir_render_merge needs of the scene: the denoiser's
 * guides, the passes that "image.passes" lists, the settings and the metadata. */
IR_API ir_status ir_render_save_part(ir_render *render, const char *path);

/* Joins all the parts of a render, in any order, and names one that is missing, doubled or foreign.
 * Of `changes`, which may be a new scene, it takes what is set in "image" and "render" over the
 * parts' own settings; only display, saving and denoising may change. The result has no scene, so
 * it serves ir_render_size, _read, _check_path, _save, _frame, _metadata and _stats, and other
 * calls fail. */
IR_API ir_status ir_render_merge(ir_scene *changes, const char *const *paths, size_t count,
                                 ir_render **render);

/* ---- Frames ----
 *
 * A frame is a finished picture as plain bytes in the caller's memory, aligned as malloc's is: the
 * colour, the passes that "image.passes" lists, and how they are shown. It outlives its render, and
 * may go to another thread, context or process, but only the same version of Irradia reads it. */

/* Fills the `*size` bytes at `frame`. Where `frame` is NULL, sets `*size` to the bytes needed.
 * If denoising fails, there is a warning, the frame has the noisy colour, and ir_frame_save gives
 * the error. */
IR_API ir_status ir_render_frame(ir_render *render, void *frame, size_t *size);

/* These give what ir_render_read and ir_render_save gave when the frame was made. */
IR_API ir_status ir_frame_read(ir_context *context, const void *frame, size_t frame_size,
                               const char *pass, ir_format format, void *pixels, size_t size);
IR_API ir_status ir_frame_save(ir_context *context, const void *frame, size_t frame_size,
                               const char *path);

/* As JSON: "passes", which maps each one's name to the numbers in its pixels, and "metadata", as a
 * saved picture has it. */
IR_API ir_status ir_frame_describe(ir_context *context, const void *frame, size_t frame_size,
                                   const char **json);

/* ---- The caller's own rays ----
 *
 * Origins and directions have three numbers for each ray, in the scene's own coordinates (or
 * those of "stage.normalize"). A ray reaches as far as origin + limit * direction; `limits` may be
 * NULL for no end. A number that is not finite is an error, but for an infinite limit. For hits,
 * rays see the scene as the shutter opens, and meet a surface with alpha by a chance that is fixed
 * for each ray. */

/* Finds the nearest hits. Any output may be NULL. A miss has an infinite distance, and zeros.
 *   distances   1 each, in lengths of the ray's direction
 *   points      3 each
 *   normals     3 each: the smooth unit normal, on the surface's front side
 *   uvs         2 each
 *   objects     1 each: the position in the scene's "objects", from 1
 *   primitives  1 each: the triangle or sphere within its shape, from 0 */
IR_API ir_status ir_intersect(ir_render *render, size_t count, const double *origins,
                              const double *directions, const double *limits, double *distances,
                              double *points, float *normals, float *uvs, uint32_t *objects,
                              uint32_t *primitives);

/* Sets occluded[i] to 1 where ray i hits anything, and to 0 elsewhere. */
IR_API ir_status ir_occluded(ir_render *render, size_t count, const double *origins,
                             const double *directions, const double *limits, uint8_t *occluded);

/* The light that arrives at each origin from its direction, with which a caller can write any
 * camera. `colors` gets 4 numbers for each ray: the mean of `samples` paths, as linear
 * premultiplied RGBA, with no exposure, firefly control or denoising. The paths spread over the
 * shutter. Their random numbers depend on the ray's id (its position, where `ids` is NULL) and on
 * their own number, counted from `first_sample`. To refine a pixel over several calls, keep its id
 * and count on. ir_render_cancel ends the call early. */
IR_API ir_status ir_radiance(ir_render *render, size_t count, const double *origins,
                             const double *directions, const uint32_t *ids, uint32_t first_sample,
                             uint32_t samples, float *colors);

/* ---- Image files ---- */

/* An image is linear premultiplied float RGBA, from the top row down. Integer files are decoded
 * from sRGB. A new image is all zeros. */
IR_API ir_status ir_image_load(ir_context *context, const char *path, ir_image **image);
IR_API ir_status ir_image_create(ir_context *context, int width, int height, ir_image **image);
IR_API void ir_image_destroy(ir_image *image);

/* What a saved PNG, JPEG or EXR records of its render, as ir_render_metadata gave it; or NULL where
 * it has no record, as in other formats. One of those three that is cut short is an error. */
IR_API ir_status ir_image_metadata(ir_context *context, const char *path, const char **json);

IR_API void ir_image_size(const ir_image *image, int *width, int *height);

/* The image's own memory, to read or write. */
IR_API float *ir_image_pixels(ir_image *image);

/* Integer formats are clipped and encoded as sRGB, with no tone mapping. */
IR_API ir_status ir_image_save(ir_image *image, const char *path);

#ifdef __cplusplus
}
#endif

#endif
