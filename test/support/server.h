/* A real rgmad, from the tree that this test was built in. It sets $RGMA_URL. */
#pragma once

/* `options` ends with NULL. A server that is started again finds its earlier folder. */
void server_run(const char *const *options);
/* After SIGTERM it must exit with status 0, which under the sanitizers means that it leaked
 * nothing. */
void server_end(int signal_number);

/* A cmocka setup and teardown: a server in a new folder. */
int server_set_up(void **state);
int server_tear_down(void **state);

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, server_set_up, server_tear_down)
