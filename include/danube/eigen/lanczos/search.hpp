// The search for the largest eigenvalues of a Hermitian matrix, in runs of the Lanczos process.
//
// A Krylov space holds one eigenvector for each eigenvalue, however often that is repeated. So the vectors that a run
// has found are locked, and the next run starts at random beside them, until one shows that nothing has been missed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "danube/dense/noise.hpp"
#include "danube/eigen/lanczos/projection.hpp"
#include "danube/eigen/lanczos/recurrence.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

struct lanczos_settings {
  std::size_t count;  ///< From 1 to the size of the matrix.
  std::size_t krylov_size, most_products;
  double sign;  ///< The search is on this multiple of the matrix, 1 or -1.
  double tolerance;
};

template <class T>
class lanczos_search {
  using ritz_pairs = std::vector<lanczos_projection::ritz_pair>;

 public:
  lanczos_search(const eigen_operator<T>& A, const lanczos_settings& settings)
      : A_(A),
        settings_(settings),
        recurrence_(A, settings.sign, std::min(A.size(), settings.count + settings.krylov_size)) {}

  /// Locks `count` vectors. Returns false if it ran out of products before it knew them to be the right ones.
  bool run() {
    begin();
    return lock_all();
  }

  /// As `run`, but without a filter and with only the first `kept` vectors still locked. The others make the start.
  bool run_again(std::size_t kept) {
    const expression_t<T, 2, op_element> released(leaf(columns_of(recurrence_.basis(), kept, locked_.size() - kept)));
    locked_.resize(kept);
    filter_ = {};
    highest_degree_ = 0;
    begin(linalg::row_sum(released));
    return lock_all();
  }

  /// The locked vectors and their values, in no order. The caller may turn them within their span.
  view vectors() const { return columns_of(recurrence_.basis(), 0, locked_.size()); }
  std::vector<double>& values() { return locked_; }
  std::size_t products() const { return products_; }

  /// The tolerance for an eigenvalue, but no less than so many roundings of the matrix's norm.
  double allowance(double value, double roundings) const {
    return std::max(settings_.tolerance * std::abs(value), roundings * epsilon * norm_);
  }

 private:
  static constexpr double epsilon = epsilon_of(element_type_of<T>());
  /// About the chance that a start is so nearly orthogonal to an eigenvector that a run overlooks it.
  static constexpr double risk = 1e-6;

  /// The largest value that counts as equal.
  double tie_with(double value) const { return value + allowance(value, 8); }
  bool is_exhausted() const { return products_ >= settings_.most_products; }
  std::size_t room() const { return std::min(settings_.krylov_size, A_.size() - locked_.size()); }
  view krylov_vectors(std::size_t count) const { return columns_of(recurrence_.basis(), locked_.size(), count); }

  view combination(const host::small_matrix<double>& coefficients) const {
    const view V = krylov_vectors(coefficients.rows());
    return product_of(V, host::small_matrix<host::wide_t<T>>(coefficients).beside(V));
  }

  void begin() { begin(noise<T>(A_.size(), ++starts_, A_.context())); }
  void begin(const vector<T>& start) {
    projection_ = {};
    amplification_ = 0;
    recurrence_.begin(locked_.size(), start, filter_);
  }

  bool lock_all() {
    for (;; begin()) {
      const std::optional<double> top = converge_and_lock();
      if (locked_.size() < settings_.count) continue;
      if (!top || locked_.size() == A_.size()) return !is_cut_short_;
      // Nothing that is left exceeds this run's top, and copies of the least locked value would change nothing.
      const double least = *std::min_element(locked_.begin(), locked_.end());
      sought_ = HUGE_VAL;
      for (const double value : locked_) {
        if (value > tie_with(least) && value <= tie_with(*top)) sought_ = std::min(sought_, value);
      }
      if (sought_ == HUGE_VAL) return !is_cut_short_;
      if (is_exhausted()) return false;
    }
  }

  /// One run. Returns the largest value that it has locked, if any.
  std::optional<double> converge_and_lock() {
    for (;;) {
      const std::size_t old_size = projection_.size();
      const bool is_finite = extend();
      if (!is_finite && filter_.is_identity()) fail_not_finite();
      const ritz_pairs pairs = is_finite ? projection_.ritz_pairs() : ritz_pairs();
      const double reach = is_finite ? std::max(pairs.front().value, -pairs.back().value) : HUGE_VAL;
      if (filter_.is_identity()) {
        norm_ = std::max(norm_, reach);
      } else if (reach > 16 * chebyshev_filter::largest_gain) {
        // The spectrum is wider than it seemed.
        highest_degree_ = filter_.degree / 4;
        filter_ = {};
        begin();
        continue;
      }

      const std::size_t wanted = count_wanted(pairs);
      const double lag = lag_of(pairs, std::max<std::size_t>(wanted, 1));
      if (wanted == 0) amplification_ += projection_.amplification(filter_(sought_), old_size);
      // No vector has a component above 1, so that of an eigenvector in the start was below 1 over its amplification.
      const bool none_is_missing =
          wanted == 0 && amplification_ > std::log(std::sqrt(static_cast<double>(A_.size())) / risk);
      if (lag <= 1 || none_is_missing || projection_.last_coupling() == 0) return lock(pairs, wanted);
      if (is_exhausted() && locked_.size() + wanted >= settings_.count) {
        is_cut_short_ = true;
        return lock(pairs, wanted);
      }

      if (sharpen_filter(pairs, lag)) {
        begin();
      } else if (projection_.size() == room()) {
        const view kept = combination(projection_.restart(wanted + (room() - wanted) * 2 / 5));
        copy_entries(krylov_vectors(projection_.size()), kept);
        recurrence_.couple(locked_.size() + projection_.size(), projection_.last_coupling());
      }
    }
  }

  /// Takes a few steps, and keeps those up to the end of the Krylov space. Returns whether they are finite.
  bool extend() {
    const std::size_t first = locked_.size() + projection_.size();
    const std::size_t stride = filter_.is_identity() ? 5 + projection_.size() / 16 : 3;
    const std::size_t left =
        is_exhausted() ? 1 : device_specific::divide_up(settings_.most_products - products_, filter_.degree);
    const std::size_t steps = std::min({stride, left, room() - projection_.size()});
    for (std::size_t j = 0; j < steps; ++j) recurrence_.step(first + j);
    products_ += steps * filter_.degree;
    const std::vector<real_t<T>> entries = recurrence_.read(first, steps);
    for (std::size_t j = 0; j < steps; ++j) {
      const double diagonal = entries[2 * j], coupling = entries[2 * j + 1];
      if (!std::isfinite(diagonal) || !std::isfinite(coupling)) return false;
      if (filter_.is_identity()) norm_ = std::max({norm_, std::abs(diagonal), coupling});
      const bool is_last = first + j + 1 == A_.size() || coupling <= 4 * epsilon * (filter_.is_identity() ? norm_ : 1);
      projection_.append(diagonal, is_last ? 0 : coupling);
      if (is_last) break;
    }
    return true;
  }

  /// How many Ritz values would fill a vacant place or displace a locked value.
  std::size_t count_wanted(const ritz_pairs& pairs) const {
    std::vector<double> rivals = locked_;
    std::sort(rivals.begin(), rivals.end());
    const std::size_t vacant = settings_.count - locked_.size();
    std::size_t wanted = std::min(vacant, pairs.size());
    for (; wanted < std::min(settings_.count, pairs.size()); ++wanted) {
      if (filter_.inverse(pairs[wanted].value) <= tie_with(rivals[wanted - vacant])) break;
    }
    return wanted;
  }

  /// The largest residual of the first pairs over its goal. All have the strictest goal among them and the locked ones,
  /// since the error of a locked vector passes into later ones.
  double lag_of(const ritz_pairs& pairs, std::size_t count) const {
    double least = HUGE_VAL, residual = 0;
    for (const double value : locked_) least = std::min(least, std::abs(value));
    for (std::size_t i = 0; i < count; ++i) {
      least = std::min(least, std::abs(filter_.inverse(pairs[i].value)));
      residual = std::max(residual, filter_.residual_bound(pairs[i].value, pairs[i].residual));
    }
    return residual == 0 ? 0 : residual / allowance(least / 2, 1);
  }

  std::optional<double> lock(const ritz_pairs& pairs, std::size_t count) {
    if (count == 0) return {};
    const view found = combination(projection_.ritz_vectors(count));
    for (std::size_t i = 0; i < count; ++i) {
      if (locked_.size() < settings_.count) locked_.push_back(-HUGE_VAL);
      const auto place = static_cast<std::size_t>(std::min_element(locked_.begin(), locked_.end()) - locked_.begin());
      locked_[place] = filter_.inverse(pairs[i].value);
      copy_entries(recurrence_.basis().column(place), found.column(i));
    }
    return filter_.inverse(pairs[0].value);
  }

  /// Changes to a filter of much higher degree if the first run's Ritz values allow one, and it is less than half done.
  bool sharpen_filter(const ritz_pairs& pairs, double lag) {
    const std::size_t count = settings_.count;
    if (!locked_.empty() || pairs.size() < std::min(room(), std::max<std::size_t>(4 * count + 10, 30))) return false;
    if (filter_.is_identity()) {
      bottom_ = pairs.back().value - pairs.back().residual - 0.02 * (pairs.front().value - pairs.back().value);
    }
    const double wanted = filter_.inverse(pairs[count - 1].value);
    if (lag * lag < norm_ / allowance(wanted, 1) || wanted - bottom_ < 1000 * epsilon * norm_) return false;
    const double top = filter_.inverse(pairs[0].value + pairs[0].residual);
    const chebyshev_filter sharper = chebyshev_filter::for_spectrum(bottom_, wanted, top, highest_degree_);
    if (sharper.degree < 2 * filter_.degree) return false;
    filter_ = sharper;
    return true;
  }

  /// The degree at which a step's products move about three times the memory of its orthogonalisation. Only a sparse
  /// matrix has products that are known to be cheap.
  std::size_t affordable_degree() const {
    if (A_.storage() == nullptr) return 0;
    const std::size_t vectors_moved = 4 + 3 * A_.storage()->structure().entries / (2 * A_.size());
    return std::min<std::size_t>(63, 6 * (settings_.krylov_size + 10) / vectors_moved);
  }

  const eigen_operator<T>& A_;
  lanczos_settings settings_;
  lanczos_recurrence<T> recurrence_;
  lanczos_projection projection_;
  chebyshev_filter filter_;
  std::vector<double> locked_;
  std::size_t products_ = 0, starts_ = 0, highest_degree_ = affordable_degree();
  double norm_ = 0, bottom_ = 0;  ///< Estimates of the matrix's norm and of a bound below its spectrum.
  double sought_ = 0;             ///< The least locked value of which a copy may be missing.
  double amplification_ = 0;      ///< The logarithm of how much this run would have amplified such a copy.
  bool is_cut_short_ = false;
};

}  // namespace danube::detail::spectral
DANUBE_COLD_END
