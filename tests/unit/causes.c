/* A cause that takes no room must act as a listed one does, even where causes form circles. */
#include "causes/graph.h"
#include "check.h"

enum { CHAINS = 3, LENGTH = 12, POINTS = CHAINS * LENGTH, WAITS = 10, ROUNDS = 5000 };

static tl_cause_graph random_graph(uint64_t seed, bool lists_all) {
    tl_cause_graph graph = {0};
    for (uint32_t point = 0; point < POINTS; point++) {
        int64_t delay_ns = (int64_t)(next_random(&seed) % 20);
        bool is_first = point % LENGTH == 0;
        tl_add_point(&graph, is_first ? delay_ns : tl_point_ns(&graph, point - 1) + delay_ns);
        if (!is_first && lists_all)
            tl_add_cause(&graph, point, point - 1, TL_CAUSE_HOST, delay_ns);
        else if (!is_first)
            graph.first_causes.items[point] = TL_THEN_HOST;
    }
    for (int wait = 0; wait < WAITS; wait++) {
        uint32_t point = (uint32_t)(next_random(&seed) % POINTS);
        tl_add_cause(&graph, point, (uint32_t)(next_random(&seed) % POINTS), TL_CAUSE_BLOCKING, 0);
        if (point % LENGTH && wait % 3 == 0)
            tl_limit_host_delay(&graph, point, 2);
    }
    tl_cause_graph_settle(&graph);
    return graph;
}

static void check_round(uint64_t seed) {
    tl_cause_graph listed = random_graph(seed, true);
    tl_cause_graph implied = random_graph(seed, false);
    double factors[POINTS];
    for (uint32_t point = 0; point < POINTS; point++)
        factors[point] = 1;
    int64_t *same_ns = tl_retime(&implied, factors);
    for (uint32_t point = 0; point < POINTS; point++)
        factors[point] = (double)(next_random(&seed) % 4) / 2;
    int64_t *listed_ns = tl_retime(&listed, factors);
    int64_t *implied_ns = tl_retime(&implied, factors);
    for (uint32_t point = 0; point < POINTS; point++) {
        CHECK(same_ns[point] == tl_point_ns(&implied, point));
        CHECK(listed_ns[point] == implied_ns[point]);
        CHECK(tl_last_cause(&listed, point).from == tl_last_cause(&implied, point).from);
    }
    tl_free(same_ns);
    tl_free(listed_ns);
    tl_free(implied_ns);
    tl_cause_graph_free(&listed);
    tl_cause_graph_free(&implied);
}

int main(void) {
    for (uint64_t seed = 0; seed < ROUNDS; seed++)
        check_round(seed);
    return check_status();
}
