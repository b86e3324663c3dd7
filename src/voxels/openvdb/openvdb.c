#include "voxels/openvdb/openvdb.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/limits.h"

#if defined(OPENVDB_PROGRAM)
__asm__(".pushsection .rodata\nopenvdb_program:\n.incbin \"" OPENVDB_PROGRAM
        "\"\nopenvdb_program_end:\n.popsection");
__attribute__((visibility("hidden"))) extern char openvdb_program[], openvdb_program_end[];
#define PROGRAM                                                                                    \
    ((Bytes){openvdb_program, (uintptr_t)openvdb_program_end - (uintptr_t)openvdb_program})
#else
#define PROGRAM ((Bytes){0})
#define OPENVDB_PACKAGE "libopenvdb"
#endif

bool is_openvdb(Bytes bytes) {
    return bytes.size >= 8 && memcmp(bytes.data, " BDV\0\0\0\0", 8) == 0;
}

// The library does not notice where a file ends, and reads on as if it did not.

typedef struct {
    Bytes bytes;
    uint64_t at; // Past the end, once anything was.
} Cursor;

static uint64_t take_number(Cursor *cursor, size_t size) {
    uint64_t number = 0;
    if (cursor->at + size <= cursor->bytes.size)
        memcpy(&number, cursor->bytes.data + cursor->at, size);
    cursor->at += size;
    return number;
}

static void skip_three_texts(Cursor *cursor) {
    for (int i = 0; i < 3; i++) {
        uint64_t length = take_number(cursor, 4);
        cursor->at += length;
    }
}

// By where its grids say that they end. Those that were written to a stream do not say.
static bool is_cut_short(Bytes bytes) {
    enum { FIRST_WITH_THIS_HEADER = 222, ID_BYTES = 36 };
    Cursor cursor = {bytes, 8};
    uint64_t version = take_number(&cursor, 4);
    cursor.at += 8; // The library's version.
    if (!take_number(&cursor, 1) || version < FIRST_WITH_THIS_HEADER)
        return cursor.at > bytes.size;
    cursor.at += ID_BYTES;
    for (uint64_t n = take_number(&cursor, 4); n > 0 && cursor.at <= bytes.size; n--)
        skip_three_texts(&cursor); // Metadata: a name, a type and a value.
    for (uint64_t n = take_number(&cursor, 4); n > 0 && cursor.at <= bytes.size; n--) {
        skip_three_texts(&cursor); // A grid's name, its type, and the grid that it repeats.
        cursor.at += 16;
        uint64_t end = take_number(&cursor, 8);
        if (end < cursor.at)
            return true;
        cursor.at = end;
    }
    return cursor.at > bytes.size;
}

// Running the program.

// Keeps a descriptor clear of those that the child is given. It passes -1 through.
static int raised(int descriptor) {
    if (descriptor < 0)
        return -1;
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, OPENVDB_OUTPUT + 1);
    close(descriptor);
    return higher;
}

// -1 on failure.
static int file_in_memory(Bytes bytes) {
    int descriptor = raised(memfd_create("irradia-openvdb", MFD_CLOEXEC));
    for (size_t done = 0; descriptor >= 0 && done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR) {
            close(descriptor);
            return -1;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    return descriptor;
}

// Returns 0, or an errno. `grid` may be NULL.
static int spawn(int program, int input, int output, size_t size, char *grid, pid_t *child) {
    char path[32], seconds[32], bytes[32], *environment[2] = {NULL};
    snprintf(path, sizeof path, "/proc/self/fd/%d", program);
    snprintf(seconds, sizeof seconds, "%zu",
             OPENVDB_SECONDS_ALLOWANCE + size / OPENVDB_BYTES_FOR_A_SECOND);
    snprintf(bytes, sizeof bytes, "%.0f", most_expanded((double)size, VOLUME_ALLOWANCE));
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, "LD_LIBRARY_PATH=", 16) == 0)
            environment[0] = *variable;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = ENOMEM;
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, output, OPENVDB_OUTPUT) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0)
        error = posix_spawn(child, path, &actions, NULL,
                            (char *[]){"irradia-openvdb", seconds, bytes, grid, NULL}, environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// The stream of the program's records. NULL after a report; `child` may have started even then.
static FILE *start(const VolumeFile *file, char *grid, pid_t *child) {
    int ends[2] = {-1, -1};
    int program = file_in_memory(PROGRAM), input = file_in_memory(file->bytes);
    bool is_ready = program >= 0 && input >= 0 && pipe2(ends, O_CLOEXEC) == 0 &&
                    (ends[1] = raised(ends[1])) >= 0;
    int error = is_ready ? spawn(program, input, ends[1], file->bytes.size, grid, child) : errno;
    FILE *records = error == 0 ? fdopen(ends[0], "r") : NULL;
    const int spent[] = {program, input, ends[1], records ? -1 : ends[0]};
    for (size_t i = 0; i < COUNT_OF(spent); i++)
        if (spent[i] >= 0)
            close(spent[i]);
    if (!records && (error == 0 || error == ENOMEM))
        report_set_no_memory(file->report);
    else if (!records)
        report_set_error(file->report, file->where,
                         "cannot start the process that reads OpenVDB files: %s", strerror(error));
    return records;
}

// Its records.

static bool receive(FILE *records, void *data, size_t size) {
    size_t done = 0;
    while ((done += fread((char *)data + done, 1, size - done, records)) < size &&
           ferror(records) && errno == EINTR)
        clearerr(records);
    return done == size;
}

static bool receive_description(FILE *records, VolumeFile *file) {
    GridRecord grid;
    if (!receive(records, &grid, sizeof grid) || grid.kind < 0 || grid.kind > GRID_OTHER)
        return false;
    GridEntry entry = {.kind = (GridKind)grid.kind,
                       .bounds = {vec3(grid.low[0], grid.low[1], grid.low[2]),
                                  vec3(grid.high[0], grid.high[1], grid.high[2])}};
    memcpy(entry.name, grid.name, sizeof entry.name - 1);
    memcpy(entry.placement.m, grid.placement, sizeof grid.placement);
    return list_push(&file->grids, entry) || report_no_memory(file->report);
}

// Into the list of `listed`, or else into `grid`. It is false, with or without a report, unless
// they end as they should.
static bool receive_all(FILE *records, const VolumeFile *file, VolumeFile *listed,
                        SparseGrid *grid) {
    VoxelRecord record;
    float values[LEAF_VOXELS];
    char text[GRID_NAME_SIZE];
    bool ok = true;
    while (ok && receive(records, &record, sizeof record)) {
        if (record.type == RECORD_END || (listed && listed->grids.count > MOST_GRIDS))
            return true;
        if (record.type == RECORD_FAULT && receive(records, text, sizeof text))
            return report_error(file->report, file->where,
                                "OpenVDB cannot read the file (%.200s); export it again", text);
        if (listed)
            ok = record.type == RECORD_GRID && receive_description(records, listed);
        else if (record.type == RECORD_LEAF)
            ok = receive(records, values, sizeof values) &&
                 sparse_put_leaf(grid, record.corner, values);
        else
            ok = record.type == RECORD_TILE && record.side >= LEAF_SIDE && record.side <= 4096 &&
                 sparse_put_tile(grid, record.corner, record.side, record.value);
    }
    return false;
}

static bool run(const VolumeFile *file, char *number, VolumeFile *listed, SparseGrid *grid) {
    pid_t child = 0;
    FILE *records = start(file, number, &child);
    bool ok = records &&
              (receive(records, &(VoxelRecord){0}, sizeof(VoxelRecord)) ||
               report_error(file->report, file->where,
                            "this file needs OpenVDB, which cannot be loaded; install the "
                            "package " OPENVDB_PACKAGE ", or convert the file to .nvdb")) &&
              (receive_all(records, file, listed, grid) ||
               report_error(file->report, file->where,
                            "OpenVDB crashed on the file, or took too long; export it again"));
    if (records)
        fclose(records); // That ends the program, if it is still writing.
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return ok;
}

bool openvdb_list(VolumeFile *file) {
    if (is_cut_short(file->bytes))
        return report_error(file->report, file->where,
                            "the file is cut short or damaged; copy or export it again");
    if (PROGRAM.size == 0)
        return report_error(file->report, file->where,
                            "this build has no OpenVDB; install libopenvdb-dev and libboost-dev "
                            "and build again, or "
                            "convert the file to .nvdb");
    return run(file, NULL, file, NULL);
}

bool openvdb_read(const VolumeFile *file, size_t number, SparseGrid *grid) {
    char text[32];
    snprintf(text, sizeof text, "%zu", number);
    return run(file, text, NULL, grid);
}
