#include "fem/contact.h"

// A contact's stiffness, in multiples of its vertex's own. Stiffer springs need fewer rounds, but
// make the iterations between them dearer. Statics asks for more digits, and so for more rounds.
static const double ELASTIC_SHARE = 0.5, INERTIAL_SHARE = 4, STATIC_SHARE = 8;

static fem_vector position_in(const fem_site *site, fem_pose pose, int vertex) {
    const int d = site->obstacle->fem->dimension;
    const fem_vector x = vector_load(pose.x, d, vertex);
    return pose.dx ? vector_add(x, 1, vector_load(pose.dx, d, vertex)) : x;
}

static fem_vector start_of(const fem_site *site, int vertex) {
    return vector_load(site->obstacle->start, site->obstacle->fem->dimension, vertex);
}

// Zero for a vertex that is unused, or that its pins keep from moving along the normal.
static double stiffness_of(const fem_site *site, int vertex, fem_vector normal) {
    const condense_fem *fem = site->obstacle->fem;
    const double h = site->obstacle->time_step, mass = fem->masses[vertex],
                 elastic = fem->stiffnesses[vertex];
    const double own = h > 0 ? ELASTIC_SHARE * (elastic + fem->viscosities[vertex] / h) +
                                   INERTIAL_SHARE * mass / (h * h)
                             : STATIC_SHARE * (elastic > 0 ? elastic : mass);
    const double freedom = vector_dot(fem_free_part(site->obstacle, vertex, normal), normal);
    return freedom > 1e-6 ? site->boost * own / freedom : 0;
}

bool fem_contacts_extend(fem_site *site, fem_pose pose, double reach) {
    const int before = site->count;
    for (int k = 0; k < site->vertex_count; k++) {
        const int v = site->vertices[k];
        fem_vector normal;
        if (site->obstacle->listed[v] ||
            !fem_obstacle_sweep(site->obstacle, start_of(site, v), position_in(site, pose, v),
                                reach, &normal)) {
            continue;
        }
        const double stiffness = stiffness_of(site, v, normal);
        if (stiffness > 0) {
            site->obstacle->listed[v] = true;
            site->contacts[site->count++] = (fem_contact){
                .vertex = v, .normal = normal, .seen = start_of(site, v), .stiffness = stiffness};
        }
    }
    return site->count > before;
}

typedef struct {
    fem_vector x;
    double height, normal_force;
    fem_vector stick_force; // friction before it is cut down
    fem_vector next_normal;
} reading;

static reading read_contact(const fem_site *site, const fem_contact *c, fem_pose pose) {
    reading r = {.x = position_in(site, pose, c->vertex)};
    r.height = fem_obstacle_height(site->obstacle, c->normal, r.x);
    r.normal_force = fmax(0, c->pressure + c->stiffness * (site->skin - r.height));
    const fem_vector slide = vector_minus(r.x, start_of(site, c->vertex));
    r.stick_force = vector_across(vector_add(c->traction, -c->stiffness, slide), c->normal);
    // A time step keeps the plane where the vertex first met the sphere. One that followed the
    // vertex would lead a fast one round to the far side.
    r.next_normal =
        site->obstacle->time_step > 0 ? c->normal : fem_obstacle_normal(site->obstacle, r.x);
    return r;
}

fem_survey fem_contacts_survey(const fem_site *site, fem_pose pose) {
    fem_survey s = {0};
    for (const fem_contact *c = site->contacts; c < site->contacts + site->count; c++) {
        const reading r = read_contact(site, c, pose);
        const fem_vector friction = vector_clamp(r.stick_force, c->limit);
        const double limit_error = vector_distance(
            friction, vector_clamp(r.stick_force, site->obstacle->friction * r.normal_force));
        s.load += r.normal_force;
        s.compression += r.normal_force * (r.normal_force / c->stiffness);
        s.penetration = fmax(s.penetration, -r.height);
        if (r.normal_force > 0) {
            s.hover = fmax(s.hover, fem_obstacle_height(site->obstacle, r.next_normal, r.x));
        }
        s.limit_error += limit_error;
        s.slack += vector_distance(friction, c->traction);
        s.pending += fabs(r.normal_force - c->pressure) + limit_error;
        s.motion +=
            fabs(r.normal_force - read_contact(site, c, (fem_pose){pose.x, NULL}).normal_force);
        s.moved |= vector_distance(r.x, c->seen) > 0;
    }
    s.compression = s.load > 0 ? s.compression / s.load : 0;
    return s;
}

static void take_friction(const fem_site *site, fem_contact *c, const reading *r,
                          double relaxation) {
    c->seen = r->x;
    c->limit =
        (1 - relaxation) * c->limit + relaxation * site->obstacle->friction * r->normal_force;
    c->traction = vector_across(vector_clamp(r->stick_force, c->limit), r->next_normal);
}

void fem_contacts_run_round(fem_site *site, fem_pose pose, double relaxation) {
    for (fem_contact *c = site->contacts; c < site->contacts + site->count; c++) {
        const reading r = read_contact(site, c, pose);
        take_friction(site, c, &r, relaxation);
        c->pressure = r.normal_force;
        c->normal = r.next_normal;
        c->stiffness = fmax(c->stiffness, stiffness_of(site, c->vertex, c->normal));
    }
}

void fem_contacts_note_end(fem_site *site, const double *x) {
    for (fem_contact *c = site->contacts; c < site->contacts + site->count; c++) {
        c->seen = vector_load(x, site->obstacle->fem->dimension, c->vertex);
    }
}

// A round for every step would act as an integral controller, which keeps a heavy body bobbing. So
// the pressure stays, and the traction changes only as the start does, which keeps each anchor.
void fem_contacts_restart(fem_site *site, const double *x) {
    int kept = 0;
    for (int k = 0; k < site->count; k++) {
        fem_contact c = site->contacts[k];
        const reading r = read_contact(site, &c, (fem_pose){x, NULL});
        const bool continues = r.normal_force > 0 && vector_distance(r.x, c.seen) == 0;
        take_friction(site, &c, &r, 1);
        c.normal = fem_obstacle_normal(site->obstacle, r.x);
        c.stiffness = stiffness_of(site, c.vertex, c.normal);
        site->obstacle->listed[c.vertex] = continues && c.stiffness > 0;
        if (site->obstacle->listed[c.vertex]) {
            site->contacts[kept++] = c;
        }
    }
    site->count = kept;
}

static bool is_inside_any_obstacle(const condense_fem *fem, fem_vector x) {
    bool inside = false;
    for (int p = 0; p < fem->part_count; p++) {
        inside |= fem->parts[p]->obstacle && fem_obstacle_gap(fem->parts[p]->obstacle, x) < 0;
    }
    return inside;
}

void fem_contacts_push_out(fem_site *site, const double *x, double *correction) {
    const int d = site->obstacle->fem->dimension;
    for (fem_contact *c = site->contacts; c < site->contacts + site->count; c++) {
        c->seen = vector_load(x, d, c->vertex);
        const double height = fem_obstacle_height(site->obstacle, c->normal, c->seen);
        if (height >= 0) {
            continue;
        }
        const fem_vector free = fem_free_part(site->obstacle, c->vertex, c->normal);
        fem_vector push =
            vector_scale((site->progress.least_skin - height) / vector_dot(free, free), free);
        if (is_inside_any_obstacle(site->obstacle->fem,
                                   vector_add(c->seen, 1, push))) { // as in a wedge
            push = fem_free_part(site->obstacle, c->vertex,
                                 vector_minus(start_of(site, c->vertex), c->seen));
        }
        vector_store(push, d, correction + c->vertex * d);
        c->seen = vector_add(c->seen, 1, push);
    }
}

static void write_elements(const fem_site *site, int first) {
    const int d = site->obstacle->fem->dimension;
    for (int k = 0; k < site->count; k++) {
        const fem_contact *c = &site->contacts[k];
        // The anchor is where both springs would be slack.
        const fem_vector start = start_of(site, c->vertex);
        const double lift = site->skin + c->pressure / c->stiffness -
                            fem_obstacle_height(site->obstacle, c->normal, start);
        const fem_vector anchor =
            vector_add(vector_add(start, lift, c->normal), 1 / c->stiffness, c->traction);
        double *parameters = site->obstacle->part->parameters +
                             (size_t)(first + k) * site->obstacle->part->term.parameter_count;
        parameters[FEM_CONTACT_STIFFNESS] = c->stiffness;
        parameters[FEM_CONTACT_LIMIT] = c->limit;
        vector_store(c->normal, d, parameters + FEM_CONTACT_VECTORS);
        vector_store(anchor, d, parameters + FEM_CONTACT_VECTORS + d);
        site->obstacle->part->stencils[first + k] = c->vertex;
    }
}

void fem_contacts_publish(const fem_obstacle *obstacle, solver_update *update) {
    update->changed = 1;
    update->count = 0;
    update->stencils = obstacle->part->stencils;
    update->parameters = obstacle->part->parameters;
    for (const fem_site *site = obstacle->sites; site < obstacle->sites + obstacle->site_count;
         site++) {
        write_elements(site, update->count);
        update->count += site->count;
    }
}
