# After `make static LUA=5.4`:
#   cmake -S examples/static -B build/engine -DLUA_SOURCE=lua-5.4.8/src -DFASTCLASS=$PWD/build/static/lua54
#   cmake --build build/engine
cmake_minimum_required(VERSION 3.13)
project(engine C)
find_package(Threads REQUIRED)

file(GLOB lua_files ${LUA_SOURCE}/*.c)
list(FILTER lua_files EXCLUDE REGEX "/luac?\\.c$")
add_library(lua STATIC ${lua_files})
target_include_directories(lua PUBLIC ${LUA_SOURCE})
target_link_libraries(lua PUBLIC m)

add_library(fastclass STATIC IMPORTED)
set_target_properties(fastclass PROPERTIES IMPORTED_LOCATION ${FASTCLASS}/libfastclass.a)
target_include_directories(fastclass INTERFACE ${FASTCLASS})
target_link_libraries(fastclass INTERFACE lua Threads::Threads ${CMAKE_DL_LIBS})

add_executable(engine main.c)
target_link_libraries(engine PRIVATE fastclass)
