cmake_minimum_required(VERSION 3.25)
project(gaps CXX)

find_package(ebbwork 0.1 REQUIRED)
ebbwork_add_app(gaps SOURCES app.cpp sieve.cpp OPENCL opencl.cpp sieve.cl)
