#include "base/binding.h"

#include "base/thread.h"
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define LIBGOMP "libgomp.so.1"

// A process may hold both GCC's libgomp and LLVM's libomp, and conda puts the second under the name
// of the first.
typedef struct {
    int (*count_places)(void);
    int (*count_processors)(int place);
    void (*list_processors)(int place, int *processors);
    size_t (*describe_thread)(char *text, size_t size, const char *format);
    int (*unbind_thread)(void); // LLVM's only
} runtime;

static bool binding_is_asked_for(void) {
    return getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") ||
           getenv("KMP_AFFINITY");
}

static void look_up(void *library, const char *name, void *function) {
    void *const address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    dlerror(); // a missing name is no error of the host's
}

static runtime runtime_in(void *library) {
    runtime found;
    look_up(library, "omp_get_num_places", &found.count_places);
    look_up(library, "omp_get_place_num_procs", &found.count_processors);
    look_up(library, "omp_get_place_proc_ids", &found.list_processors);
    look_up(library, "omp_capture_affinity", &found.describe_thread);
    look_up(library, "kmp_set_thread_affinity_mask_initial", &found.unbind_thread);
    return found;
}

static runtime cholmods_runtime(void) {
    void *library = dlopen(LIBGOMP, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
        return runtime_in(RTLD_DEFAULT);
    }
    const runtime found = runtime_in(library);
    dlclose(library);
    return found;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_solvers_dependency(const char *path) {
    const char *name = basename(path);
    return starts_with(name, "libcholmod") || starts_with(name, "libsuitesparseconfig") ||
           starts_with(name, "libopenblas") || starts_with(name, "libblas") ||
           starts_with(name, "libcblas") || starts_with(name, "liblapack");
}

// Whether an object of the host's names a library that starts with `start`.
static int object_links(struct dl_phdr_info *object, size_t size, void *start) {
    (void)size;
    // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers
    const ElfW(Dyn) *entries = NULL;
    for (int k = 0; k < object->dlpi_phnum; k++) {
        if (object->dlpi_phdr[k].p_type == PT_DYNAMIC) {
            entries = (const void *)(object->dlpi_addr + object->dlpi_phdr[k].p_vaddr);
        }
    }
    const char *names = NULL;
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) { // not every loader has added the object's address
            const ElfW(Addr) table = entry->d_un.d_ptr;
            names = (const char *)(table < object->dlpi_addr ? object->dlpi_addr + table : table);
        }
    }
    // NOLINTEND(performance-no-int-to-ptr)
    for (const ElfW(Dyn) *entry = entries; names && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED && starts_with(names + entry->d_un.d_val, start)) {
            return !is_solvers_dependency(object->dlpi_name);
        }
    }
    return false;
}

static bool host_links(const runtime *r) {
    return dl_iterate_phdr(object_links, "libgomp") ||
           (r->unbind_thread &&
            (dl_iterate_phdr(object_links, "libomp") || dl_iterate_phdr(object_links, "libiomp")));
}

static bool is_a_place(const runtime *r, const cpu_set_t *processors) {
    for (int place = 0; place < r->count_places(); place++) {
        const int count = r->count_processors(place);
        if (count != CPU_COUNT(processors)) {
            continue;
        }
        int members[CPU_SETSIZE], shared = 0;
        r->list_processors(place, members);
        for (int k = 0; k < count; k++) {
            shared += CPU_ISSET(members[k], processors);
        }
        if (shared == count) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const runtime *asked;
    cpu_set_t *given;
} inquiry;

// libgomp describes a thread that it has never bound by the processors that it found as it loaded,
// in the form "0-3,8". The places will not do: they may be fewer, or lie outside those.
static void *ask_on_new_thread(void *data) {
    const inquiry *q = data;
    char list[5 * CPU_SETSIZE] = "", *next = list;
    q->asked->describe_thread(list, sizeof list, "%A");
    do {
        const long first = strtol(next, &next, 10);
        const long last = *next == '-' ? strtol(next + 1, &next, 10) : first;
        for (long processor = first; processor <= last; processor++) {
            CPU_SET(processor, q->given);
        }
    } while (*next++ == ',');
    return NULL;
}

// Whether `r` has bound the calling thread to fewer processors than it was `given`.
static bool has_bound_caller(const runtime *r, cpu_set_t *given) {
    cpu_set_t current;
    if (!r->describe_thread || sched_getaffinity(0, sizeof current, &current) != 0) {
        return false;
    }
    CPU_ZERO(given);
    const bool placed = is_a_place(r, &current);
    if (r->unbind_thread) {
        if (placed && r->unbind_thread() == 0) {
            sched_getaffinity(0, sizeof *given, given);
        }
        sched_setaffinity(0, sizeof current, &current); // libomp also binds a thread that only asks
    } else if (placed) {
        thread_run(NULL, ask_on_new_thread, &(inquiry){r, given});
    }
    return CPU_COUNT(given) > 0 && !CPU_EQUAL(given, &current);
}

const cpu_set_t *binding_given_processors(cpu_set_t *given) {
    if (!binding_is_asked_for()) {
        return NULL;
    }
    const runtime loaded[] = {cholmods_runtime(), runtime_in(RTLD_DEFAULT)};
    for (size_t k = 0; k < sizeof loaded / sizeof *loaded; k++) {
        if (host_links(&loaded[k]) && has_bound_caller(&loaded[k], given)) {
            return given;
        }
    }
    return NULL;
}

// A host that has no use for the runtime is bound only because it links this library. This runs
// just after the runtime's own constructor, and on the same thread.
__attribute__((constructor)) static void unbind_host(void) {
    if (!binding_is_asked_for()) {
        return;
    }
    const runtime brought = cholmods_runtime();
    cpu_set_t given;
    if (!host_links(&brought) && has_bound_caller(&brought, &given)) {
        sched_setaffinity(0, sizeof given, &given);
    }
}
