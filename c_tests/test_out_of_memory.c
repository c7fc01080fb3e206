/*
 * sdx_ordered and sdx_predicates when the process has no address space left. Tools that manage
 * memory themselves (valgrind, sanitizers, emulators) need SKIP=out_of_memory.
 */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <sys/resource.h>

#include "refusal.h"

enum { MEBIBYTE = 1 << 20, LIMIT_MEBIBYTES = 512, SPARE_MEBIBYTES = 6 };

static void *ballast[LIMIT_MEBIBYTES];

/* The ballast is never touched, so the tests reach the limit quickly and with little real memory. */
static void the_address_space_is_nearly_used_up(void) {
    const struct rlimit limit = {LIMIT_MEBIBYTES * MEBIBYTE, LIMIT_MEBIBYTES * MEBIBYTE};
    size_t taken = 0;
    CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
    while (taken < LENGTH(ballast) && (ballast[taken] = malloc(MEBIBYTE))) taken++;
    if (!CHECK(SPARE_MEBIBYTES < taken && taken < LENGTH(ballast))) return;
    for (int i = 0; i < SPARE_MEBIBYTES; i++) free(ballast[--taken]);
}

static void an_ordered_index_survives(const char *engine) {
    fill_ordered(engine, 0, SDX_ERR_NO_MEMORY);
}

static void a_predicate_index_survives(const char *engine) {
    fill_predicates(engine, 0, SDX_ERR_NO_MEMORY);
}

int main(void) {
    RUN(the_address_space_is_nearly_used_up);
    if (check_exit_status()) return 1;
    RUN_ORDERED(an_ordered_index_survives);
    RUN_PREDICATES(a_predicate_index_survives);
    return check_exit_status();
}
