#include "fem/part.h"

#include "abi/sized.h"
#include "fem/follower.h"
#include "fem/memory.h"
#include "fem/obstacle.h"

fem_part *fem_append_part(condense_fem *fem, int count, int arity, int parameter_count,
                          fem_kernel *evaluate) {
    fem_part *part = NULL;
    if (!FEM_RESERVE(fem, fem->parts, fem->part_count + (size_t)1) || !FEM_RESERVE(fem, part, 1)) {
        return NULL;
    }
    fem->parts[fem->part_count++] = part;
    // A host may copy the term into an older, shorter struct, so `size` covers only what is set.
    part->term =
        (solver_term){.size = ABI_SIZE_THROUGH(solver_term, update),
                      .arity = arity,
                      .count = count,
                      .evaluate = evaluate,
                      .user = part,
                      .flags = SOLVER_TERM_PACKED | SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_RELATIVE,
                      .parameter_count = parameter_count};
    if (!fem_reserve_rows(fem, part, count)) {
        fem_keep_parts(fem, fem->part_count - 1);
        return NULL;
    }
    return part;
}

bool fem_reserve_rows(const condense_fem *fem, fem_part *part, size_t count) {
    const bool ok = FEM_RESERVE(fem, part->stencils, count * part->term.arity) &&
                    FEM_RESERVE(fem, part->parameters, count * part->term.parameter_count) &&
                    (!part->places || FEM_RESERVE(fem, part->places, count)) &&
                    (!part->indices || FEM_RESERVE(fem, part->indices, count));
    part->term.stencils = part->stencils;
    part->term.parameters = part->parameters;
    return ok;
}

void fem_keep_parts(condense_fem *fem, int count) {
    while (fem->part_count > count) {
        fem_part *part = fem->parts[--fem->part_count];
        if (part->obstacle) {
            FEM_RELEASE(fem, part->obstacle->contacts, part->obstacle);
        }
        if (part->follower) {
            FEM_RELEASE(fem, part->follower->rim, part->follower->moves, part->follower);
        }
        FEM_RELEASE(fem, part->stencils, part->parameters, part->places, part->indices,
                    part->sheet_places, part);
    }
}

int condense_fem_term_count(const condense_fem *fem) { return fem ? fem->part_count : 0; }

const solver_term *condense_fem_term(const condense_fem *fem, int index) {
    return index >= 0 && index < condense_fem_term_count(fem) ? &fem->parts[index]->term : NULL;
}

int condense_fem_term_id(const condense_fem *fem, int index) {
    return condense_fem_term(fem, index) && fem->solver ? fem->parts[index]->id : -1;
}
