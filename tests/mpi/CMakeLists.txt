if(NOT TARGET danube_mpi OR NOT MPIEXEC_EXECUTABLE)
  return()
endif()

# All ranks share one machine, which may have fewer cores and may be a container that runs as root. Only Open MPI
# reads these.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_odls_base_sigkill_timeout=0)
# Most of the time goes into compiling kernels, which the other layers test with optimisation.
list(APPEND mpi_environment POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable POCL_MAX_PTHREAD_COUNT=1)
set(on_ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})

# add_mpi_test(<name> COMMAND <word>... [ENVIRONMENT <name=value>...])
# The tests take turns, since every rank compiles each kernel that it does not find in the cache.
function(add_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  danube_add_test(mpi.${name} COMMAND ${arg_COMMAND} ENVIRONMENT ${mpi_environment} ${arg_ENVIRONMENT})
  set_tests_properties(mpi.${name} PROPERTIES TIMEOUT 400 RESOURCE_LOCK mpi)
  if(NOT name STREQUAL "2_ranks")
    set_tests_properties(mpi.${name} PROPERTIES DEPENDS mpi.2_ranks)
  endif()
endfunction()

danube_add_executable(test_mpi all.cpp LINK test_main danube::mpi)
set(suites $<TARGET_FILE:test_mpi>)
add_mpi_test(2_ranks COMMAND ${on_ranks} 2 ${suites})
set(quick_cases operations,failures:solvers/cg,gmres,fewer_rows_than_ranks:preconditioners/schwarz_adds_the_parts)
foreach(ranks 1 3 4)
  add_mpi_test(${ranks}_ranks COMMAND ${on_ranks} ${ranks} ${suites} --run_test=${quick_cases})
endforeach()
add_mpi_test(8_ranks COMMAND ${on_ranks} 8 ${suites} --run_test=iterations_stay_level)
add_mpi_test(early_end COMMAND ${on_ranks} 3 ${suites} --run_test=a_rank_ends_early)
add_mpi_test(gpu_shape COMMAND ${on_ranks} 2 ${suites} --run_test=operations/products_match_the_host
             ENVIRONMENT DANUBE_KERNEL_SHAPE=gpu)

danube_add_executable(example_mpi_poisson ${PROJECT_SOURCE_DIR}/examples/mpi_poisson.cpp
                      LINK danube::mpi danube_test_options)
add_mpi_test(example COMMAND ${on_ranks} 2 $<TARGET_FILE:example_mpi_poisson>)

if(TARGET CLI11::CLI11)
  add_mpi_test(danube_solve COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/danube_solve_mpi.sh $<TARGET_FILE:danube-solve>
                                    $<TARGET_FILE:danube-solve-mpi> ${on_ranks})
endif()
