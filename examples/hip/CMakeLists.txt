# cmake -B build --toolchain "$(hexwave hipcc --print-toolchain)" && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(roots LANGUAGES CXX HIP)
find_package(hip 6 REQUIRED)

add_library(roots STATIC roots.hip)
add_executable(test_roots test_roots.cpp)
target_link_libraries(test_roots PRIVATE roots hip::host)

enable_testing()
add_test(NAME roots COMMAND test_roots)
