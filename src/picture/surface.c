#include "picture/surface.h"
#include "scene/shell.h"

int *picture_find_surface(const scene_description *scene, picture_surface *surface) {
    int *corners;
    if (scene->mesh->dimension == 2) {
        corners = scene_cut_into_triangles(scene->mesh, &surface->count);
        surface->first_of_sheets = surface->count;
    } else {
        corners = shell_list_surface(scene, &surface->first_of_sheets, &surface->count);
    }
    surface->corners = corners;
    return corners;
}
