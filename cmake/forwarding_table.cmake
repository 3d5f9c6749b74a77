# Which danube headers stand behind each ViennaCL header. Paths are relative to viennacl/ and danube/.

# What ViennaCL programs use without including it.
danube_forward_prelude(
  algorithm cassert cmath cstddef cstdio cstdlib cstring fstream iostream limits list map sstream stdexcept string
  utility vector danube/version.hpp)

set(vectors dense/scalar.hpp dense/vector.hpp dense/vector_proxy.hpp)
set(matrices ${vectors} dense/matrix.hpp dense/matrix_proxy.hpp)
set(sparse ${vectors} sparse/compressed_matrix.hpp)

danube_forward(version.hpp TO version.hpp)
danube_forward(forwards.h TO ${matrices} dense/triangular_tags.hpp sparse/compressed_matrix.hpp)

# Runtime and memory
danube_forward(
  ocl/backend.hpp ocl/command_queue.hpp ocl/context.hpp ocl/device.hpp ocl/device_utils.hpp ocl/enqueue.hpp
  ocl/error.hpp ocl/forwards.h ocl/handle.hpp ocl/kernel.hpp ocl/local_mem.hpp ocl/platform.hpp ocl/program.hpp
  ocl/utils.hpp
  TO ocl/backend.hpp ocl/platform.hpp ocl/utils.hpp)
danube_forward(context.hpp backend/mem_handle.hpp backend/memory.hpp backend/opencl.hpp backend/util.hpp
               TO backend/context.hpp backend/memory.hpp)

# Dense types and their operations
danube_forward(
  range.hpp scalar.hpp slice.hpp vector.hpp vector_proxy.hpp tools/entry_proxy.hpp tools/tools.hpp
  linalg/inner_prod.hpp linalg/maxmin.hpp linalg/norm_1.hpp linalg/norm_2.hpp linalg/norm_inf.hpp
  linalg/scalar_operations.hpp linalg/vector_operations.hpp
  TO ${vectors})
danube_forward(
  matrix.hpp matrix_proxy.hpp linalg/matrix_operations.hpp linalg/norm_frobenius.hpp linalg/sum.hpp
  TO ${matrices})
danube_forward(
  meta/predicate.hpp meta/result_of.hpp traits/clear.hpp traits/context.hpp traits/handle.hpp traits/row_major.hpp
  traits/size.hpp traits/start.hpp traits/stride.hpp linalg/host_based/common.hpp
  linalg/host_based/matrix_operations.hpp
  TO ${matrices} dense/traits.hpp)

# Sparse matrices, solvers and preconditioners
danube_forward(compressed_matrix.hpp TO ${sparse})
foreach(format IN ITEMS compressed_compressed coordinate ell hyb sliced_ell)
  danube_forward(${format}_matrix.hpp TO ${sparse} sparse/${format}_matrix.hpp)
endforeach()
danube_forward(linalg/prod.hpp linalg/sparse_matrix_operations.hpp TO ${matrices} sparse/algebra.hpp)
danube_forward(linalg/bicgstab.hpp TO ${vectors} solvers/bicgstab.hpp)
danube_forward(linalg/cg.hpp TO ${vectors} solvers/cg.hpp)
danube_forward(linalg/gmres.hpp TO ${vectors} solvers/gmres.hpp)
danube_forward(linalg/mixed_precision_cg.hpp TO ${sparse} solvers/refinement.hpp)
danube_forward(linalg/jacobi_precond.hpp TO ${sparse} preconditioners/jacobi.hpp)
danube_forward(linalg/ilu.hpp TO ${sparse} preconditioners/block_ilu.hpp preconditioners/chow_patel.hpp
               preconditioners/chow_patel_steps.hpp)
danube_forward(linalg/ilu_operations.hpp linalg/detail/ilu/common.hpp linalg/detail/ilu/chow_patel_ilu.hpp
               TO ${sparse} preconditioners/chow_patel.hpp preconditioners/chow_patel_steps.hpp)
danube_forward(linalg/ichol.hpp TO ${sparse} preconditioners/ilu0.hpp)
danube_forward(linalg/row_scaling.hpp TO ${sparse} preconditioners/row_scaling.hpp)
danube_forward(linalg/spai.hpp TO ${sparse} preconditioners/spai.hpp)
danube_forward(linalg/amg.hpp TO ${sparse} preconditioners/amg.hpp)

# Files and tools
danube_forward(io/matrix_market.hpp TO io/matrix_market.hpp tools/adapter.hpp)
danube_forward(tools/adapter.hpp TO tools/adapter.hpp)
danube_forward(tools/matrix_generation.hpp TO tools/matrix_generation.hpp)
danube_forward(tools/random.hpp TO tools/random.hpp)
danube_forward(tools/timer.hpp TO tools/timer.hpp)
