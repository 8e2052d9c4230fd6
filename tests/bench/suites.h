// Each prints a Markdown table, and leaves any CSV and plots in the plan's folder.
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "bench.h"

void suite_compare(const bench_plan *plan);
void suite_hessian(const bench_plan *plan);
void suite_islands(const bench_plan *plan);
void suite_iterations(const bench_plan *plan);
void suite_scaling(const bench_plan *plan);
void suite_pairs(const bench_plan *plan);
void suite_bandwidth(const bench_plan *plan);
void suite_calculix(const bench_plan *plan);
void suite_command(const bench_plan *plan);
void suite_errors(const bench_plan *plan);
void suite_live(const bench_plan *plan);

#endif
