# Which danube headers stand behind each ViennaCL header. Paths are relative to viennacl/ and danube/.

# What ViennaCL programs use without including it.
danube_forward_prelude(
  algorithm cassert cmath cstddef cstdio cstdlib cstring exception fstream iomanip iostream limits list map numeric set
  sstream stdexcept string utility vector danube/version.hpp)

# Programs also lean on what one header includes of the others, so these lists follow ViennaCL's.
set(host_types interop/requested_libraries.hpp interop/host_types.hpp sparse/matrix_adapter.hpp)
set(vectors ${host_types} dense/scalar.hpp dense/vector.hpp dense/vector_proxy.hpp interop/host_functions.hpp)
set(matrices ${vectors} dense/matrix.hpp dense/matrix_product.hpp dense/matrix_proxy.hpp)
set(sparse ${matrices} sparse/algebra.hpp)
set(ilu ${sparse} preconditioners/block_ilu.hpp preconditioners/chow_patel.hpp preconditioners/chow_patel_steps.hpp)
set(ublas interop/ublas_if_installed.hpp)

danube_forward(version.hpp TO version.hpp)
danube_forward(forwards.h TO ${sparse})

# Runtime and memory
danube_forward(
  ocl/backend.hpp ocl/command_queue.hpp ocl/context.hpp ocl/device.hpp ocl/device_utils.hpp ocl/enqueue.hpp
  ocl/error.hpp ocl/forwards.h ocl/handle.hpp ocl/kernel.hpp ocl/local_mem.hpp ocl/platform.hpp ocl/program.hpp
  ocl/utils.hpp
  TO ocl/backend.hpp ocl/platform.hpp ocl/utils.hpp)
danube_forward(context.hpp backend/cpu_ram.hpp backend/mem_handle.hpp backend/memory.hpp backend/opencl.hpp
               backend/util.hpp TO backend/context.hpp backend/memory.hpp)

# Dense types and their operations
danube_forward(
  range.hpp scalar.hpp slice.hpp vector.hpp vector_proxy.hpp tools/entry_proxy.hpp tools/tools.hpp
  linalg/inner_prod.hpp linalg/maxmin.hpp linalg/norm_1.hpp linalg/norm_2.hpp linalg/norm_inf.hpp
  linalg/scalar_operations.hpp linalg/vector_operations.hpp detail/vector_def.hpp
  TO ${vectors})
danube_forward(
  matrix.hpp matrix_proxy.hpp linalg/matrix_operations.hpp linalg/norm_frobenius.hpp linalg/sum.hpp
  detail/matrix_def.hpp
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
danube_forward(linalg/prod.hpp linalg/sparse_matrix_operations.hpp TO ${sparse})
danube_forward(linalg/bicgstab.hpp TO ${sparse} solvers/bicgstab.hpp)
danube_forward(linalg/cg.hpp TO ${ilu} solvers/cg.hpp)
danube_forward(linalg/gmres.hpp TO ${sparse} solvers/gmres.hpp)
danube_forward(linalg/mixed_precision_cg.hpp TO ${ilu} solvers/refinement.hpp)
danube_forward(linalg/jacobi_precond.hpp TO ${sparse} preconditioners/jacobi.hpp)
danube_forward(
  linalg/ilu.hpp linalg/ilu_operations.hpp linalg/detail/ilu/block_ilu.hpp linalg/detail/ilu/chow_patel_ilu.hpp
  linalg/detail/ilu/common.hpp linalg/detail/ilu/ilu0.hpp linalg/detail/ilu/ilut.hpp
  TO ${ilu})
danube_forward(linalg/ichol.hpp TO ${sparse} preconditioners/ilu0.hpp)
danube_forward(linalg/row_scaling.hpp TO ${sparse} preconditioners/row_scaling.hpp)
danube_forward(linalg/spai.hpp TO ${ilu} ${ublas} factorizations/qr.hpp solvers/cg.hpp preconditioners/spai.hpp)
danube_forward(linalg/amg.hpp TO ${sparse} preconditioners/amg.hpp factorizations/lu.hpp
               factorizations/triangular_solve.hpp tools/timer.hpp)

danube_forward(misc/bandwidth_reduction.hpp misc/cuthill_mckee.hpp misc/gibbs_poole_stockmeyer.hpp
               TO sparse/reordering.hpp)

# Factorisations and eigenvalues
danube_forward(linalg/direct_solve.hpp TO ${matrices} factorizations/triangular_solve.hpp)
danube_forward(linalg/lu.hpp TO ${matrices} factorizations/lu.hpp factorizations/triangular_solve.hpp)
danube_forward(linalg/qr.hpp TO ${matrices} ${ublas} factorizations/qr.hpp)
set(lanczos ${sparse} eigen/bisection.hpp eigen/lanczos.hpp io/matrix_market.hpp tools/random.hpp)
danube_forward(linalg/bisect.hpp linalg/bisect_gpu.hpp TO ${matrices} eigen/bisection.hpp)
danube_forward(linalg/eig.hpp TO ${lanczos} eigen/power_iteration.hpp)
danube_forward(linalg/lanczos.hpp TO ${lanczos})
danube_forward(linalg/nmf.hpp TO ${matrices} eigen/nmf.hpp)
danube_forward(linalg/power_iter.hpp TO ${sparse} eigen/bisection.hpp eigen/power_iteration.hpp)
danube_forward(linalg/qr-method.hpp TO ${matrices} ${ublas} eigen/nonsymmetric.hpp eigen/symmetric.hpp eigen/tql.hpp)
danube_forward(linalg/qr-method-common.hpp TO ${matrices} ${ublas})
danube_forward(linalg/svd.hpp TO ${matrices} ${ublas} eigen/svd.hpp)
danube_forward(linalg/tql2.hpp TO ${matrices} eigen/tql.hpp)

# FFT and structured matrices
set(fft ${matrices} fft/fft.hpp)
danube_forward(
  fft.hpp linalg/fft_operations.hpp linalg/host_based/fft_operations.hpp linalg/opencl/fft_operations.hpp
  linalg/opencl/kernels/fft.hpp
  TO ${fft})
foreach(kind IN ITEMS circulant toeplitz vandermonde)
  danube_forward(${kind}_matrix.hpp linalg/${kind}_matrix_operations.hpp TO ${fft} structured/${kind}_matrix.hpp)
endforeach()
danube_forward(hankel_matrix.hpp linalg/hankel_matrix_operations.hpp
               TO ${fft} structured/hankel_matrix.hpp structured/toeplitz_matrix.hpp)

# Statements and the generator
danube_forward(
  scheduler/execute.hpp scheduler/forwards.h scheduler/io.hpp device_specific/execute.hpp device_specific/forwards.h
  TO ${sparse} statements/printing.hpp statements/statements_container.hpp device_specific/templates/profiles.hpp)
danube_forward(device_specific/builtin_database/common.hpp TO device_specific/templates/profiles.hpp)

# Files and tools
danube_forward(io/matrix_market.hpp TO ${host_types} io/matrix_market.hpp)
danube_forward(tools/adapter.hpp TO sparse/matrix_adapter.hpp)
danube_forward(tools/matrix_generation.hpp TO ${host_types} tools/matrix_generation.hpp)
danube_forward(tools/random.hpp TO tools/random.hpp)
danube_forward(tools/timer.hpp TO tools/timer.hpp)
