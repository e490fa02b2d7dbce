cmake_minimum_required(VERSION 3.13)
project(timbrel C)

add_library(timbrel STATIC
    timbrel.c timbrel_fft.c timbrel_frontend.c timbrel_gate.c timbrel_mel.c timbrel_model.c
    timbrel_operations.c timbrel_pitch.c)
target_include_directories(timbrel PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(timbrel PUBLIC c_std_99)

# As part of another project, leave the build type to it and build no example.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT CMAKE_CROSSCOMPILING)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release)
    endif()
    add_executable(example example.c)
    target_link_libraries(example timbrel)
endif()
