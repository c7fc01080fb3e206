/* Runs parts of a test on other threads. */
#ifndef CHECK_THREADS_H
#define CHECK_THREADS_H

#include <pthread.h>

#include "check.h"

enum { THREADS = 4, SMALL_STACK = 128 * 1024 };

/* Runs body(task) on `count` threads at once, each with a small stack. */
static inline void in_threads(void *(*body)(void *), const void *task, int count) {
    pthread_t threads[THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, SMALL_STACK), 0);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], &attributes, body, (void *)task), 0);
    for (int i = 0; i < count; i++) CHECK_EQ(pthread_join(threads[i], NULL), 0);
    pthread_attr_destroy(&attributes);
}

#endif
