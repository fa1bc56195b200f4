# The library that Spark's JVM loads. It links no other folder, and nothing from the environment.
add_compile_options(-fPIC -fvisibility=hidden -march=x86-64-v2 -ftree-vectorize
                    -ffp-contract=off)  # A fused multiply-add would round differently from the JVM.

foxtail_library(foxtail_accelerator_core SOURCES
  columns/arena.cc
  columns/batch_buffer.cc
  columns/column.cc
  columns/compact.cc
  columns/large_memory.cc
  columns/serialization.cc
  expressions/aggregates/bloom_filters.cc
  expressions/aggregates/moments.cc
  expressions/aggregates/picks.cc
  expressions/aggregates/ranks.cc
  expressions/aggregates/rules.cc
  expressions/aggregates/sums.cc
  expressions/basic/comparison.cc
  expressions/basic/logic.cc
  expressions/basic/nested.cc
  expressions/call.cc
  expressions/conditions.cc
  expressions/expression.cc
  expressions/kernel.cc
  expressions/leaves.cc
  expressions/program.cc
  expressions/routing.cc
  expressions/rule_table.cc
  expressions/signature.cc
  operators/aggregate.cc
  operators/aggregation.cc
  operators/batch_queue.cc
  operators/explode.cc
  operators/filter.cc
  operators/group_table.cc
  operators/hash_index.cc
  operators/joins/code_index.cc
  operators/joins/join.cc
  operators/joins/join_shape.cc
  operators/joins/join_table.cc
  operators/joins/key_filter.cc
  operators/joins/prober.cc
  operators/keys.cc
  operators/limit.cc
  operators/project.cc
  operators/rowwise.cc
  operators/sorting/merge.cc
  operators/sorting/row_order.cc
  operators/sorting/sort.cc
  operators/spill.cc
  operators/steps.cc
  operators/windows/frames.cc
  operators/windows/moving_frames.cc
  operators/windows/running_frames.cc
  operators/windows/totals.cc
  operators/windows/window.cc
  plan/node.cc
  plan/type.cc
  shuffle/pack.cc
  shuffle/unpack.cc)
add_subdirectory(expressions/numbers)
add_subdirectory(expressions/casts)
add_subdirectory(expressions/strings)
add_subdirectory(expressions/calendar)
add_subdirectory(expressions/dispatched)
add_subdirectory(parquet)

# A stock JVM cannot load an instrumented library, so the sanitizers get a copy of their own.
if(FOXTAIL_SANITIZERS)
  get_target_property(sources foxtail_accelerator_core SOURCES)
  foxtail_library(foxtail_accelerator_tested SOURCES ${sources})
else()
  add_library(foxtail_accelerator_tested ALIAS foxtail_accelerator_core)
endif()
foxtail_test(accelerator_test DEPS foxtail_accelerator_tested SOURCES
  columns/column_test.cc
  columns/large_memory_test.cc
  columns/serialization_test.cc
  operators/group_table_test.cc
  operators/joins/code_index_test.cc
  parquet/reader_test.cc
  parquet/snappy_test.cc)
foxtail_fuzzer(parquet_fuzz SOURCES parquet/reader_fuzz.cc DEPS foxtail_accelerator_tested
               SEEDS parquet/fuzz_seeds)
foxtail_fuzzer(snappy_fuzz SOURCES parquet/snappy_fuzz.cc DEPS foxtail_accelerator_tested
               SEEDS parquet/snappy_seeds)

target_compile_options(foxtail_accelerator_core PRIVATE -fno-sanitize=all)
add_compile_options(-fno-sanitize=all)
add_subdirectory(support)

add_library(foxtail_accelerator MODULE
  jni/bridge.cc
  jni/java_host.cc
  jni/parquet.cc
  jni/pipeline.cc)
target_link_libraries(foxtail_accelerator PRIVATE foxtail_accelerator_core)
target_compile_options(foxtail_accelerator PRIVATE ${FOXTAIL_WARNINGS})
target_include_directories(foxtail_accelerator SYSTEM PRIVATE "${FOXTAIL_ENV}/lib/jvm/include"
                           "${FOXTAIL_ENV}/lib/jvm/include/linux")
# The JVM may already hold an older libstdc++, so ours is linked in and hidden.
target_link_options(foxtail_accelerator PRIVATE -static-libstdc++ -static-libgcc -fno-sanitize=all
                    LINKER:-z,defs
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/jni/exports.map")
set_target_properties(foxtail_accelerator PROPERTIES SKIP_BUILD_RPATH ON)
# The tests read the rule table from this program, so it must never be older than the library.
add_dependencies(foxtail_accelerator foxtail-accelerator-rules)
