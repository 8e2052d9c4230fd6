// The stages of a solve, each of which proposes moves and takes them.
#include "driver/stages.h"

static const struct {
    bool (*propose)(engine *e);
    bool (*take)(engine *e, double fraction);
} STAGES[] = {[STAGE_GUESS] = {guess_propose, guess_take},
              [STAGE_CARRY] = {carry_propose, carry_take},
              [STAGE_RELAX] = {relax_propose, relax_take},
              [STAGE_ITERATE] = {iterate_propose, iterate_take},
              [STAGE_ESCAPE] = {escape_propose, escape_take}};

bool engine_propose(engine *e) {
    e->s.news = false;
    while (engine_is_active(e) && !e->s.proposed && !e->s.news) {
        if (!STAGES[e->s.stage].propose(e)) {
            return false;
        }
    }
    return true;
}

bool engine_take(engine *e, double fraction, bool terms_changed) {
    const double norm_before = e->now.norm;
    e->s.proposed = false;
    if (terms_changed && !engine_evaluate(e, e->now.x)) {
        return false;
    }
    if (terms_changed && search_redirects(e, norm_before)) {
        return true;
    }
    return STAGES[e->s.stage].take(e, fraction);
}
