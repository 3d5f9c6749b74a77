// Random groups of statements on overlapping views, against a host model that runs them one by one. Unsigned
// arithmetic wraps, so the model is exact whatever the order of a sum.
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

namespace {

using words = std::vector<unsigned>;

class model {
 public:
  /// The vectors have `side` or `side * side` entries.
  model(unsigned seed, size_t side) : random_(seed), side_(side) {
    for (words& buffer : host_) {
      buffer = tabulate(2 * side * side + 2, [&](size_t) { return static_cast<unsigned>(random_()); });
      device_.push_back(on_device(buffer));
    }
  }

  /// The host runs the statement at once.
  scheduler::assignment next_statement() {
    const size_t kind = pick(8), size = pick(4) == 0 ? side_ : side_ * side_;
    const window target = kind < 2 ? any_window(1) : any_window(size);
    const value source = kind < 2 ? any_scalar(2) : any_vector(size, 2);
    for (size_t i = 0; i < target.part.size(); ++i) host_[target.buffer][target.part(i)] = source.host[i];
    return scheduler::assign(kind < 2 ? scalar_at(target).as_tree() : view_of(target).as_tree(), source.device);
  }

  void check() const {
    for (size_t k = 0; k < device_.size(); ++k) BOOST_TEST_REQUIRE(holds(device_[k], host_[k]));
  }

 private:
  struct window {
    size_t buffer;
    slice part;
  };

  struct value {
    scheduler::tree device;
    words host;

    template <int Rank>
    auto as() const {
      return danube::detail::expression_t<unsigned, Rank, op_element>(device);
    }
  };

  size_t pick(size_t count) { return random_() % count; }

  // Most windows coincide, some are shifted or strided, and half of the scalars lie inside them.
  window any_window(size_t size) {
    const size_t buffer = pick(std::size(host_));
    if (size == 1) return {buffer, {pick(2) * (host_[buffer].size() - 1), 1, 1}};
    const slice parts[] = {{1, 1, size}, {0, 2, size}, {side_ * side_, 1, size}};
    const size_t choice = pick(10);
    return {buffer, choice < std::size(parts) ? parts[choice] : slice(0, 1, size)};
  }

  vector_slice<vector<unsigned>> view_of(const window& at) const { return project(device_[at.buffer], at.part); }
  scalar<unsigned> scalar_at(const window& at) const { return {device_[at.buffer].handle(), at.part.start()}; }
  words read(const window& at) const {
    return tabulate(at.part.size(), [&](size_t i) { return host_[at.buffer][at.part(i)]; });
  }

  value any_scalar(int depth) {
    const size_t kind = depth == 0 ? 0 : pick(3);
    if (kind == 0) {
      const window at = any_window(1);
      return {scalar_at(at).as_tree(), read(at)};
    }
    if (kind == 1) {
      const value x = any_vector(side_ * side_, depth - 1);
      return {sum(x.as<1>()).as_tree(), {std::accumulate(x.host.begin(), x.host.end(), 0U)}};
    }
    const value a = any_scalar(depth - 1), b = any_scalar(depth - 1);
    return {(3 * a.as<0>() - b.as<0>()).as_tree(), {3 * a.host[0] - b.host[0]}};
  }

  value any_vector(size_t size, int depth) {
    const size_t kind = depth == 0 ? 0 : pick(10);
    if (kind < 3) {
      const window at = any_window(size);
      return {view_of(at).as_tree(), read(at)};
    }
    const value x = any_vector(size, depth - 1);
    if (kind < 6) {
      const value y = any_vector(size, depth - 1);
      return {(x.as<1>() + y.as<1>()).as_tree(), tabulate(size, [&](size_t i) { return x.host[i] + y.host[i]; })};
    }
    if (kind < 8) {
      const value s = any_scalar(depth - 1);
      return {(x.as<1>() - s.as<0>()).as_tree(), tabulate(size, [&](size_t i) { return x.host[i] - s.host[0]; })};
    }
    return size == side_ ? product_with(x) : gathered_from(x);
  }

  value gathered_from(const value& x) {
    const auto positions = tabulate(x.host.size(), [&](size_t) { return pick(x.host.size()); });
    return {gather(x.as<1>(), on_device(positions)).as_tree(),
            tabulate(positions.size(), [&](size_t i) { return x.host[positions[i]]; })};
  }

  value product_with(const value& x) {
    const size_t buffer = pick(std::size(host_));
    const matrix_base<unsigned> A(device_[buffer].handle(), side_, 0, 1, side_, side_, 0, 1, side_, true);
    return {prod(A, x.as<1>()).as_tree(), tabulate(side_, [&](size_t i) {
              return std::inner_product(x.host.begin(), x.host.end(), &host_[buffer][i * side_], 0U);
            })};
  }

  std::mt19937 random_;
  size_t side_;
  words host_[3];
  std::vector<vector<unsigned>> device_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(random_statements)

BOOST_AUTO_TEST_CASE(fused_groups_agree_with_running_them_in_order) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      model state(seed, seed % 3 == 0 ? 7 : 190);
      const auto statements = tabulate(4, [&](size_t) { return state.next_statement(); });
      device_specific::execute(statements.data(), statements.size());
      state.check();
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
