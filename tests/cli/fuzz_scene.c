// A libFuzzer harness for the scene reader. See docs/scenes.md.
#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Every scene gets one of a few small meshes, so that none can name another file on the machine.
condense_mesh *fuzz_read_mesh(const char *path, char *message, size_t message_size);
condense_mesh *fuzz_read_mesh(const char *path, char *message, size_t message_size) {
    const char *name = strstr(path, "sheet")    ? FUZZ_FOLDER "/sheet.msh"
                       : strstr(path, "cloth")  ? FUZZ_FOLDER "/cloth.obj"
                       : strstr(path, "bricks") ? FUZZ_FOLDER "/bricks.inp"
                                                : FUZZ_FOLDER "/block.msh";
    return condense_mesh_read(name, message, message_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    scene_message message = {""};
    scene_description *scene = scene_parse((const char *)data, size, "scene.json", &message);
    if (!scene && strncmp(message.text, "scene.json:", strlen("scene.json:")) != 0) {
        abort(); // a refusal names its place
    }
    scene_free(scene);
    return 0;
}
