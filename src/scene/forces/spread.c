#include "scene/forces/spread.h"
#include "scene/forces/cells.h"
#include "scene/forces/sides.h"

#include <stdlib.h>

// A face may have up to one stray vertex behind it for this many of its own.
enum { VERTICES_PER_STRAY = 3 };

typedef struct {
    force_region region;
    const condense_mesh_boundary *boundary;
    bool has_depth;
    bool has_strays; // it may: a box that reaches into the body, and no set to narrow it
} spreading;

// Whether the whole cells just loaded are the selection's shape, or only chance parts of a thinner
// one. A line has at most one triangle, and a surface about one tet, for every two vertices.
static bool fills_selection(const force_region *region, int dimension, size_t whole_cells) {
    const int count = region->corner_count;
    return region_count_loaded(region) == count ||
           whole_cells > (size_t)(dimension == 3 ? count : count / 2);
}

// Whether the selection takes no vertex inside the body, though one is its neighbour.
static bool is_skin(spreading *self) {
    const force_region *region = &self->region;
    const condense_mesh *mesh = region->mesh;
    bool *on_boundary = calloc(mesh->vertex_count, sizeof *on_boundary);
    if (!on_boundary) {
        self->region.out_of_memory = true;
        return false;
    }
    for (int i = 0; i < self->boundary->cells.starts[self->boundary->face_count]; i++) {
        on_boundary[self->boundary->cells.nodes[i]] = true;
    }
    bool takes_inner = false, borders_inner = false;
    for (int index = 0; index < mesh->element_count; index++) {
        const scene_cell element = scene_cell_at(&mesh->cells, index);
        bool any_selected = false, any_inner = false;
        for (int i = 0; i < element.corners; i++) {
            const bool selected = region_selects(region, element.nodes[i]);
            const bool inner = !on_boundary[element.nodes[i]];
            takes_inner |= selected && inner;
            any_selected |= selected;
            any_inner |= inner;
        }
        borders_inner |= any_selected && any_inner;
    }
    free(on_boundary);
    return borders_inner && !takes_inner;
}

// Loads either the whole elements or the others, and returns their number.
static int load_elements(force_region *region, bool whole) {
    const condense_mesh *mesh = region->mesh;
    int count = 0;
    for (int index = 0; index < mesh->element_count; index++) {
        const scene_cell element = scene_cell_at(&mesh->cells, index);
        if (region_is_whole(region, element) == whole) {
            region_load(region, element);
            count++;
        }
    }
    return count;
}

// Each of the shapes below loads its cells, and returns whether the selection is of that shape.

static bool as_volume(spreading *self) {
    force_region *region = &self->region;
    if (!self->has_depth ||
        !fills_selection(region, region->mesh->dimension, load_elements(region, true)) ||
        (region->selection->set && is_skin(self))) {
        return false;
    }
    load_elements(region, false);
    return true;
}

static bool as_surface(spreading *self) {
    force_region *region = &self->region;
    const sides_spill spill = self->has_strays  ? SIDES_SPILL_BY_STRAYS
                              : self->has_depth ? SIDES_SPILL_BY_CORNERS
                                                : SIDES_SPILL_NEVER;
    const int whole_faces = sides_load(region, self->boundary, spill);
    if (whole_faces < 0) {
        self->region.out_of_memory = true;
        return false;
    }
    if (self->has_strays) {
        const int loaded = region_count_loaded(region);
        return loaded >= VERTICES_PER_STRAY * (region->corner_count - loaded);
    }
    return fills_selection(region, region->mesh->dimension - 1, whole_faces);
}

// A box that cuts a ragged layer out of the mesh stands for the material that it holds.
static bool as_slab(spreading *self) {
    if (!self->has_strays) {
        return false;
    }
    size_t face_count = 0;
    listed_cell *faces = cells_list(&self->region, 2, &face_count);
    self->region.out_of_memory |= !faces;
    free(faces);
    if (face_count == 0) {
        return false;
    }
    load_elements(&self->region, true);
    load_elements(&self->region, false);
    return true;
}

static bool as_line(spreading *self) {
    size_t count = 0, kept = 0;
    listed_cell *edges = cells_list(&self->region, 1, &count);
    self->region.out_of_memory |= !edges;
    for (size_t i = 0; edges && i < count; i++) {
        if (!edges[i].cuts_corner) {
            region_load(&self->region, cells_view(&edges[i]));
            kept++;
        }
    }
    free(edges);
    self->has_strays = false; // what a line leaves out is as much a point as its own vertices are
    return fills_selection(&self->region, 1, kept);
}

static bool as_part_of_sheet(spreading *self) {
    return fills_selection(&self->region, 2, load_elements(&self->region, true));
}

// Leaves the weights of the first shape that fits, or none for lone points.
static void find_shape(spreading *self) {
    static bool (*const IN_SOLID[])(spreading *) = {as_volume, as_surface, as_slab, as_line, NULL};
    static bool (*const IN_SHEET[])(spreading *) = {as_part_of_sheet, as_line, NULL};
    const bool in_sheet = self->region.mesh->cell_dimension < self->region.mesh->dimension;
    self->has_depth = !in_sheet && region_has_depth(&self->region);
    self->has_strays = self->has_depth && !self->region.selection->set;
    for (bool (*const *shape)(spreading *) = in_sheet ? IN_SHEET : IN_SOLID;
         *shape && !(*shape)(self); shape++) {
        region_unload(&self->region);
    }
}

// Each lone point takes an equal share, and the rest goes by weight. Returns the number of strays.
static int share_out(const spreading *self, double *shares) {
    const force_region *region = &self->region;
    const int loaded = region_count_loaded(region);
    const int strays = self->has_strays && loaded > 0 ? region->corner_count - loaded : 0;
    const int count = loaded > 0 ? region->corner_count : region->selection->count;
    double measure = 0;
    for (int vertex = 0; vertex < region->mesh->vertex_count; vertex++) {
        measure += region->weights[vertex];
    }
    for (int vertex = 0; vertex < region->mesh->vertex_count; vertex++) {
        if (strays == 0 && region_is_lone(region, vertex, loaded > 0)) {
            shares[vertex] = 1.0 / count;
        } else {
            shares[vertex] =
                loaded > 0 ? region->weights[vertex] / measure * (loaded + strays) / count : 0;
        }
    }
    return strays;
}

int spread_force(const condense_mesh *mesh, const condense_mesh_boundary *boundary,
                 const scene_selection *selection, double *shares) {
    spreading self = {.boundary = boundary};
    const bool created = region_create(&self.region, mesh, selection);
    if (created && self.region.corner_count > 1) {
        find_shape(&self);
    }
    const int strays = !created || self.region.out_of_memory ? -1 : share_out(&self, shares);
    region_free(&self.region);
    return strays;
}
