// Each adds its rows to a table.
#pragma once

#include "bench/table.hpp"

namespace shadermend::bench {

void core(Table& table);
void each_patch(Table& table);
void memory(Table& table);
void growth(Table& table);
void rules(Table& table);
void rewrite_rules(Table& table);
void layer(Table& table);
void threads(Table& table);
void shader_cost(Table& table);
void diagnose_cost(Table& table);
void live_cost(Table& table);
void probe(Table& table);

}  // namespace shadermend::bench
