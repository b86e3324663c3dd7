#include "formats/importer/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/limits.h"

__asm__(".pushsection .rodata\nimporters_zip:\n.incbin \"" IMPORTERS_ZIP
        "\"\nimporters_zip_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char importers_zip[], importers_zip_end[];

// The child's descriptors, which _irradia_importers/start.py knows too.
enum { LIFELINE = STDIN_FILENO, SOCKET = 3, ARCHIVE = 4, FIRST_FREE = 5 };

// It comes before any import, so that no module is taken from the working folder.
static const char first_line[] =
    "import sys; sys.path[:] = ['/proc/self/fd/4'] + [p for p in sys.path if p]; "
    "from _irradia_importers.start import main; main(*sys.argv[1:])";

// Limits.

static double most_bytes(const Child *child) {
    return IMPORTER_MEMORY_ALLOWANCE_MIB * 0x1p20 + IMPORTER_MEMORY_FOR_A_BYTE * child->file_bytes;
}

static double most_seconds(const Child *child) {
    return floor(IMPORTER_SECONDS_ALLOWANCE + child->file_bytes / IMPORTER_BYTES_FOR_A_SECOND);
}

// Where the host has a lower limit, that stays.
static void set_limit(const Child *child, int resource, double most) {
    struct rlimit limit;
    if (child->id > 0 && getrlimit(resource, &limit) == 0 && most < (double)limit.rlim_cur)
        prlimit(child->id, resource, &(struct rlimit){(rlim_t)most, limit.rlim_max}, NULL);
}

void child_allow(Child *child, double file_bytes) {
    child->file_bytes += file_bytes;
    set_limit(child, RLIMIT_DATA, most_bytes(child));
    set_limit(child, RLIMIT_CPU, most_seconds(child) * fmax(child->requests, 1));
}

// Starting and stopping.

// Out of the way of the numbers that the child's descriptors get.
static int move_up(int file) {
    if (file < 0 || file >= FIRST_FREE)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, FIRST_FREE);
    close(file);
    return moved;
}

static int open_archive(void) {
    int file = move_up(memfd_create("irradia-importers", MFD_CLOEXEC));
    ssize_t size = (ssize_t)((uintptr_t)importers_zip_end - (uintptr_t)importers_zip);
    if (file < 0 || write(file, importers_zip, (size_t)size) == size)
        return file;
    close(file);
    return -1;
}

// Starts the first of the listed Pythons that is there, which looks for one that has the library.
static int spawn_any(pid_t *id, const char *pythons, const char *format,
                     const posix_spawn_file_actions_t *files, const posix_spawnattr_t *attributes) {
    for (const char *rest = pythons;; rest++) {
        char python[PATH_MAX] = "python3";
        int length = (int)strcspn(rest, ":");
        if (length > 0)
            snprintf(python, sizeof python, "%.*s", length, rest);
        const char *arguments[] = {python, "-c", first_line, format, pythons, NULL};
        int error = posix_spawnp(id, python, files, attributes, (char *const *)arguments, environ);
        if (error == 0 || !*(rest += length))
            return error;
    }
}

// Returns an errno.
static int spawn(pid_t *id, const char *pythons, const char *format, int lifeline, int socket,
                 int archive) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    bool failed = posix_spawn_file_actions_adddup2(&files, lifeline, LIFELINE) ||
                  posix_spawn_file_actions_adddup2(&files, socket, SOCKET) ||
                  posix_spawn_file_actions_adddup2(&files, archive, ARCHIVE) ||
                  posix_spawn_file_actions_addopen(&files, 1, "/dev/null", O_WRONLY, 0) ||
                  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    int error = failed ? ENOMEM : spawn_any(id, pythons, format, &files, &attributes);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

// Once the pipe has no writer, its readers get a signal. PR_SET_PDEATHSIG would not do: it goes by
// the thread that started the child, which may end long before the scene does.
static void kill_when_closed(int reading_end, pid_t group) {
    fcntl(reading_end, F_SETOWN, -group);
    fcntl(reading_end, F_SETSIG, SIGKILL);
    fcntl(reading_end, F_SETFL, O_ASYNC);
}

static const char *pythons_to_try(const Scene *scene) {
    const char *pythons = scene->importers ? scene->importers->pythons : NULL;
    pythons = pythons ? pythons : getenv("IRRADIA_PYTHON");
    return pythons ? pythons : "";
}

bool child_start(Child *child, Scene *scene, const char *format) {
    int archive = open_archive(), lifeline[2] = {-1, -1}, sockets[2] = {-1, -1};
    bool is_ready = archive >= 0 && pipe2(lifeline, O_CLOEXEC) == 0 &&
                    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                    (lifeline[0] = move_up(lifeline[0])) >= 0 &&
                    (sockets[1] = move_up(sockets[1])) >= 0;
    const char *pythons = pythons_to_try(scene);
    pid_t id = 0;
    int error = is_ready ? spawn(&id, pythons, format, lifeline[0], sockets[1], archive) : errno;
    if (error == 0) {
        kill_when_closed(lifeline[0], id);
        setsockopt(sockets[1], SOL_SOCKET, SO_SNDBUF, &(int){1 << 20}, sizeof(int));
        *child = (Child){id, getpid(), sockets[0], lifeline[1]};
        set_limit(child, RLIMIT_CORE, 0);
    }
    const int files[] = {archive, lifeline[0], sockets[1], lifeline[1], sockets[0]};
    for (size_t i = 0; i < (error ? 5 : 3); i++)
        if (files[i] >= 0)
            close(files[i]);
    if (error == ENOMEM)
        return report_no_memory(scene->report);
    return error == 0 ||
           report_error(scene->report, scene->at,
                        "a .%s file is read through Python, but %s cannot be started (%s); install "
                        "it, as with 'sudo apt-get install python3-venv', or set IRRADIA_PYTHON",
                        format, *pythons ? pythons : "python3", strerror(error));
}

bool child_is_running(const Child *child) {
    return child->id > 0 && child->parent == getpid();
}

// Returns its status, or 0 where the host has taken that.
static int end(Child *child) {
    int status = 0;
    if (child_is_running(child)) {
        kill(-child->id, SIGKILL);
        while (waitpid(child->id, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    if (child->id > 0) {
        close(child->socket);
        close(child->lifeline);
    }
    *child = (Child){0};
    return status;
}

void child_stop(Child *child) {
    end(child);
}

static bool report_end(Child *child, Scene *scene) {
    double seconds = most_seconds(child), mebibytes = most_bytes(child) / 0x1p20;
    int status = end(child);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return report_error(scene->report, scene->at,
                            "reading the file takes more than the limit of %.0f s of CPU time; "
                            "simplify it, or export it as glTF",
                            seconds);
    return report_error(scene->report, scene->at,
                        "the library that reads the file stopped (%s); the file may be damaged, or "
                        "need more than the limit of %.0f MiB of memory. Export it again",
                        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "with no reason",
                        mebibytes);
}

// Messages. Each starts with its size, in 64 bits.

static void send_all(const Child *child, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(child->socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        done += sent > 0 ? (size_t)sent : 0;
    }
}

void child_send(Child *child, const char *const *texts, size_t count) {
    uint64_t size = count;
    for (size_t i = 0; i < count; i++)
        size += texts[i] ? strlen(texts[i]) : 0;
    send_all(child, &size, sizeof size);
    for (size_t i = 0; i < count; i++)
        send_all(child, texts[i] ? texts[i] : "", texts[i] ? strlen(texts[i]) + 1 : 1);
}

void child_request(Child *child, const char *const *texts, size_t count) {
    child->requests++;
    child->received = 0;
    child_allow(child, 0);
    child_send(child, texts, count);
}

static bool receive_all(Child *child, Scene *scene, void *data, size_t size) {
    enum { MILLISECONDS_BETWEEN_CHECKS = 50 };
    for (size_t done = 0; done < size;) {
        if (scene->importers && scene->importers->is_cancelled) {
            report_set_cancelled(scene->report);
            return false;
        }
        if (poll(&(struct pollfd){child->socket, POLLIN}, 1, MILLISECONDS_BETWEEN_CHECKS) <= 0)
            continue;
        ssize_t got = read(child->socket, (char *)data + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return report_end(child, scene);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool child_receive(Child *child, Scene *scene, Message *message) {
    enum { FIRST_ROOM = 1 << 28 }; // Beyond it, room grows only with what has really come.
    uint64_t size;
    if (!receive_all(child, scene, &size, sizeof size))
        return false;
    if ((child->received += (double)size + sizeof size) > most_bytes(child))
        return report_error(scene->report, scene->at,
                            "the file stands for more than the limit of %.0f MiB; simplify it",
                            most_bytes(child) / 0x1p20);
    for (message->count = 0; message->count < size;) {
        size_t step =
            (size_t)fmin((double)(size - message->count), fmax(FIRST_ROOM, (double)message->count));
        if (!list_reserve(message, step))
            return report_no_memory(scene->report);
        if (!receive_all(child, scene, message->items + message->count, step))
            return false;
        message->count += step;
    }
    return true;
}
