// Shares an obstacle's vertices and contacts out among the solver's bodies.
#include "fem/memory.h"
#include "fem/obstacle.h"

void fem_obstacle_share_out(fem_obstacle *obstacle) {
    for (int k = 0, first = 0; k < obstacle->site_count; k++) {
        fem_site *site = &obstacle->sites[k];
        site->obstacle = obstacle;
        site->vertices = obstacle->by_site + first;
        site->contacts = obstacle->contacts + first;
        first += site->vertex_count;
    }
}

void fem_obstacle_destroy(fem_obstacle *obstacle) {
    if (obstacle) {
        FEM_RELEASE(obstacle->fem, obstacle->sites, obstacle->by_site, obstacle->contacts,
                    obstacle->site_of, obstacle->listed, obstacle->start, obstacle);
    }
}

// A lone vertex has no size, and takes the mesh's.
static double extent_of(const condense_fem *fem, const fem_site *site) {
    fem_box box = fem_box_empty();
    for (int k = 0; k < site->vertex_count; k++) {
        fem_box_include(&box, vector_load(fem->rest, fem->dimension, site->vertices[k]));
    }
    const double extent = fem_box_diagonal(box);
    return extent > 0 ? extent : fem_box_diagonal(fem->bounds);
}

// For sites that are all zero.
static void deal_vertices(fem_obstacle *obstacle, const int *bodies) {
    const condense_fem *fem = obstacle->fem;
    for (int v = 0; v < fem->vertex_count; v++) {
        obstacle->site_of[v] = bodies[v];
        obstacle->sites[bodies[v]].vertex_count++;
    }
    obstacle->sited_vertices = fem->vertex_count;
    fem_obstacle_share_out(obstacle);
    for (int k = 0; k < obstacle->site_count; k++) {
        obstacle->sites[k].vertex_count = 0;
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        fem_site *site = &obstacle->sites[bodies[v]];
        site->vertices[site->vertex_count++] = v;
    }
    for (int k = 0; k < obstacle->site_count; k++) {
        obstacle->sites[k].extent = extent_of(fem, &obstacle->sites[k]);
    }
}

// Copies the sites' contacts to `aside`, and points the sites there.
static void set_contacts_aside(fem_obstacle *obstacle, fem_contact *aside) {
    for (int k = 0; k < obstacle->site_count; k++) {
        fem_site *site = &obstacle->sites[k];
        site->contacts = memcpy(aside, site->contacts, site->count * sizeof *aside);
        aside += site->count;
    }
}

// A body that is being cut would otherwise lose its pressures and its grip at every step.
static void inherit_contacts(fem_obstacle *obstacle, const fem_site *old) {
    for (const fem_contact *c = old->contacts; c < old->contacts + old->count; c++) {
        fem_site *site = &obstacle->sites[obstacle->site_of[c->vertex]];
        site->skin = site->count > 0 ? fmin(site->skin, old->skin) : old->skin;
        site->boost = fmax(site->boost, old->boost);
        site->contacts[site->count++] = *c;
    }
}

solver_error fem_obstacle_find_sites(fem_obstacle *obstacle, const solver_update *update) {
    condense_fem *fem = obstacle->fem;
    const int count = (int)update->body_count, old_count = obstacle->site_count;
    const size_t bytes = fem->vertex_count * sizeof *update->bodies;
    if (old_count == count && obstacle->sited_vertices == fem->vertex_count &&
        (count == 0 || memcmp(obstacle->site_of, update->bodies, bytes) == 0)) {
        return SOLVER_OK;
    }
    fem_site *sites = NULL, *old_sites = obstacle->sites;
    fem_contact *aside = NULL;
    size_t contact_count = 0;
    for (int k = 0; k < old_count; k++) {
        contact_count += old_sites[k].count;
    }
    if (!FEM_RESERVE(fem, sites, count) || !FEM_RESERVE(fem, aside, contact_count)) {
        FEM_RELEASE(fem, sites);
        return fem_out_of_memory(fem);
    }
    set_contacts_aside(obstacle, aside);
    obstacle->sites = sites;
    obstacle->site_count = count;
    deal_vertices(obstacle, update->bodies);
    for (int k = 0; k < old_count; k++) {
        inherit_contacts(obstacle, &old_sites[k]);
    }
    FEM_RELEASE(fem, old_sites, aside);
    return SOLVER_OK;
}
