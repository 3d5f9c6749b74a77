// Batches: thousands of small independent systems in one launch.
#pragma once

#include "danube/batched/cholesky.hpp"
#include "danube/batched/krylov.hpp"
#include "danube/batched/lu.hpp"
#include "danube/batched/product.hpp"
