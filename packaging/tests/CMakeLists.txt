cmake_minimum_required(VERSION 3.19)
project(consumer C CXX)

find_package(streamdex 999 QUIET)
if(streamdex_FOUND)
  message(FATAL_ERROR "a request for a later version was accepted")
endif()
find_package(streamdex 0...<0.1 QUIET)
if(streamdex_FOUND)
  message(FATAL_ERROR "a request for an earlier range was accepted")
endif()
find_package(streamdex 0.1 REQUIRED)
find_package(streamdex REQUIRED) # as a second subproject would

add_executable(shared consumer.cpp)
target_link_libraries(shared PRIVATE streamdex::streamdex)

add_executable(static consumer.c)
target_link_libraries(static PRIVATE streamdex::static)
