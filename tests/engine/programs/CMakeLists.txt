# The runtime under AddressSanitizer and UBSan, with the programs that try it. Needs Clang.
cmake_minimum_required(VERSION 3.18)
project(rigc_sanitized C)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -Wall -Wextra -Werror ${sanitizers} -fsanitize=fuzzer-no-link)
add_link_options(${sanitizers})
add_subdirectory(../../../native native)

add_executable(out_of_memory out_of_memory.c)
target_link_libraries(out_of_memory rigc::rigc)
add_executable(fuzz fuzz.c)
target_link_libraries(fuzz rigc::rigc)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer
    LINKER:--wrap=rig_check_content_id,--wrap=rig_check_census,--wrap=rig_sha256_matches)

file(GLOB zstd_sources CONFIGURE_DEPENDS ../../../native/engine/zstd/*.c)
add_executable(fuzz_zstd fuzz_zstd.c ${zstd_sources})
target_link_libraries(fuzz_zstd zstd)
target_link_options(fuzz_zstd PRIVATE -fsanitize=fuzzer)
