// What the host has given, in its own order of vertices and elements.
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "input/term.h"

typedef struct {
    context *ctx;
    arena memory; // of the arrays over vertices
    double *masses, *forces, *targets;
    unsigned char *pins;
    double gravity[3];
    bool has_targets;
    unsigned loads_version; // changes with the masses, the loads and the pinned axes

    double *first_pose; // where each vertex was first seen
    int seen_count;     // the vertices that have been
    double *x, *dx;     // what callbacks see
    double *ahead;      // scratch
    unsigned char *spare_pins;

    LIST(input_term) terms; // by rising id
    int next_id;
    contact_list contacts;     // the host's own
    bool contacts_spent;       // a solve has had them
    unsigned material_version; // changes with the vertices and with the material terms' stencils

    // For each worker, one batch of the widest term.
    arena scratch_memory;
    double *scratch;
    solver_failure *failures;
    size_t scratch_size;
    int scratch_workers;
} input;

bool input_init(context *ctx, input *in);
void input_release(input *in);
bool input_add_vertices(input *in, int count);

bool input_add_term(input *in, const solver_term *host, int *id);
// NULL if there is none. The second then also records an error.
input_term *input_term_with(const input *in, int id);
input_term *input_find_term(const input *in, int id);
bool input_replace_term(input *in, input_term *t, const solver_term *host);
bool input_edit_term(input *in, input_term *t, const solver_edit *edit);
void input_remove_term(input *in, input_term *t);
// Takes the elements and the contacts that a term's update callback has given.
bool input_update_term(input *in, input_term *t, const solver_update *update);

// Before terms are evaluated at the host's x.
bool input_begin(input *in, const double *x);

// Whether any term has an update callback; any that can also have elements does; and any must run
// on the calling thread.
bool input_is_watched(const input *in);
bool input_has_changing_elements(const input *in);
bool input_needs_caller(const input *in);

// The diagonal of a pose's bounding box, and the length that sets an element's differences there.
double input_extent(const context *ctx, const double *x);
double input_element_length(const context *ctx, const solver_term *host, int element,
                            const double *x, double extent);
bool input_check_term(input *in, input_term *t, double h, const double *x, double *gradient_error,
                      double *hessian_error);

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared here
#define EACH_INPUT_TERM(in, t) for (input_term *t = (in)->terms.at; t != list_end((in)->terms); t++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
