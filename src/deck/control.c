#include "deck/control.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void *control_map_file(const char *directory, const char *name, size_t min_size, bool is_writable)
{
    char *path;
    if (asprintf(&path, "%s/%s", directory, name) < 0) {
        return NULL;
    }
    int descriptor = open(path, (is_writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
    free(path);
    if (descriptor < 0) {
        return NULL;
    }
    struct stat file;
    void *content = MAP_FAILED;
    errno = EINVAL;
    if (fstat(descriptor, &file) == 0 && (size_t)file.st_size >= min_size) {
        int protection = is_writable ? PROT_READ | PROT_WRITE : PROT_READ;
        content = mmap(NULL, (size_t)file.st_size, protection, MAP_SHARED, descriptor, 0);
    }
    close(descriptor);
    return content == MAP_FAILED ? NULL : content;
}

void control_add_problem(Control *control, ProblemKind kind, const char *message)
{
    control->lost_count += kind == PROBLEM_LOST;
    size_t length = strnlen(message, CONTROL_PROBLEM_SIZE - 1);
    for (const Problem *problem = control->problems; problem < control->problems + CONTROL_MAX_PROBLEMS;
         problem++) {
        if (problem->kind == kind && strncmp(problem->text, message, length) == 0 && !problem->text[length]) {
            return;
        }
    }
    unsigned index = control->problem_count++;
    if (index < CONTROL_MAX_PROBLEMS) {
        memcpy(control->problems[index].text, message, length);
        control->problems[index].kind = kind;
    }
}
