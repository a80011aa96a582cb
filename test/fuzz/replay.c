/* replay FILE...: gives inputs to a target without libFuzzer, so that any compiler can build it. */
#include "common/base/file.h"
#include "test/fuzz/target.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct buffer input = {0};

        fprintf(stderr, "replaying %s\n", argv[i]);
        REQUIRE(file_read_all(argv[i], &input, &failure) == 0);
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        buffer_free(&input);
    }
    return argc < 2;
}
