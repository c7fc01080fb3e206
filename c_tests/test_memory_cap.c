/* sdx_ordered and sdx_predicates at their max_bytes. */
#include "refusal.h"

enum { CAP = 1 << 20 };

static void an_ordered_index_keeps_to_its_cap(const char *engine) {
    fill_ordered(engine, CAP, SDX_ERR_LIMIT);
}

static void a_predicate_index_keeps_to_its_cap(const char *engine) {
    fill_predicates(engine, CAP, SDX_ERR_LIMIT);
}

static void an_empty_default_index_is_under_a_kibibyte(void) {
    sdx_ordered *index = new_tens(NULL, 0);
    CHECK(ordered_bytes(index) < 1024);
    CHECK_OK(sdx_ordered_free(index));
}

int main(void) {
    RUN_ORDERED(an_ordered_index_keeps_to_its_cap);
    RUN_PREDICATES(a_predicate_index_keeps_to_its_cap);
    RUN(an_empty_default_index_is_under_a_kibibyte);
    return check_exit_status();
}
