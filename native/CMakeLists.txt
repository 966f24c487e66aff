# The runtime for engines: see docs/engines.md. The kernel library of the Python package is built by build.py.
cmake_minimum_required(VERSION 3.18)
project(rigc VERSION 1.0.0 DESCRIPTION "Reads and poses rigc artifacts" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" on_its_own)
option(RIGC_DECODERS "Give the default host libzstd and libmeshoptimizer" ON)
option(RIGC_EXAMPLE "Build the example rig_pose" ${on_its_own})
option(RIGC_INSTALL "Install the library, its header and its package files" ${on_its_own})
if(on_its_own AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" OR (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12))
    message(FATAL_ERROR "rigc's runtime needs Clang, or GCC 12 or newer. The library that they build links with any compiler.")
endif()
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS engine/*.c engine/codecs/*.c engine/reader/*.c reader/*.c)
file(GLOB player_sources CONFIGURE_DEPENDS engine/player/*.c)
add_library(rigc ${sources} ${player_sources} common/processor.c runtime/sampling.c)
add_library(rigc::rigc ALIAS rigc)
set_target_properties(rigc PROPERTIES
    C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
    DEFINE_SYMBOL RIG_SHARED_BUILD VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(rigc PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(rigc PRIVATE RIG_ENGINE)

# A decoder must match to the bit, whatever flags the project around it has. Only the player may fuse its arithmetic.
set(flags -fno-fast-math -fno-math-errno -fno-trapping-math -Wno-psabi)
set(exact_flags -ffp-contract=off)
if(MSVC) # clang-cl
    list(TRANSFORM flags PREPEND /clang:)
    list(TRANSFORM exact_flags PREPEND /clang:)
endif()
target_compile_options(rigc PRIVATE ${flags})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${exact_flags}")

set(pkg_config_libraries "")
if(UNIX)
    target_link_libraries(rigc PRIVATE m)
    string(APPEND pkg_config_libraries " -lm")
endif()
if(RIGC_DECODERS)
    include(engine/cmake/decoders.cmake)
    if(rigc_missing)
        message(FATAL_ERROR "${rigc_missing} Or set RIGC_DECODERS=OFF, and bring your own in RigHost.")
    endif()
    target_link_libraries(rigc PRIVATE rigc::decoders)
    string(APPEND pkg_config_libraries " ${rigc_decoder_flags}")
else()
    target_compile_definitions(rigc PRIVATE RIG_WITHOUT_DECODERS)
endif()

if(RIGC_EXAMPLE)
    add_executable(rig_pose engine/example/rig_pose.c)
    target_link_libraries(rig_pose PRIVATE rigc)
endif()

if(RIGC_INSTALL)
    include(CMakePackageConfigHelpers)
    set(package ${CMAKE_INSTALL_LIBDIR}/cmake/rigc)
    get_target_property(kind rigc TYPE)
    # A static library leaves its own needs to whoever links it.
    if(kind STREQUAL STATIC_LIBRARY)
        set(finds_decoders ${RIGC_DECODERS})
        set(pkg_config_public ${pkg_config_libraries})
    else()
        set(finds_decoders OFF)
    endif()
    # Relative, so that the prefix can be chosen when installing, and moved afterwards.
    file(RELATIVE_PATH pkg_config_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(engine/cmake/rigc.pc.in rigc.pc @ONLY)
    configure_file(engine/cmake/rigcConfig.cmake.in rigcConfig.cmake @ONLY)
    write_basic_package_version_file(rigcConfigVersion.cmake COMPATIBILITY SameMajorVersion)

    install(TARGETS rigc EXPORT rigcTargets)
    install(FILES engine/include/rig.h TYPE INCLUDE)
    install(EXPORT rigcTargets NAMESPACE rigc:: DESTINATION ${package})
    install(FILES engine/cmake/decoders.cmake ${PROJECT_BINARY_DIR}/rigcConfig.cmake
        ${PROJECT_BINARY_DIR}/rigcConfigVersion.cmake DESTINATION ${package})
    install(FILES ${PROJECT_BINARY_DIR}/rigc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
