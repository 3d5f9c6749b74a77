// danube-tune: searches the kernels' parameters on a device, and stores them for the library. See docs/tuning.md.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/status_line.hpp"
#include "danube/version.hpp"
#include "tune/search.hpp"

namespace tune {
namespace {

using device::product_shape;
using device::stored_profile;

struct options {
  double seconds = 120;
  std::string device, only;
  std::vector<std::string> types{"float", "double"};
  bool shows = false;
};

const std::map<std::string, element_type>& type_names() {
  static const std::map<std::string, element_type> names{{"int", element_type::i32},
                                                         {"float", element_type::f32},
                                                         {"double", element_type::f64},
                                                         {"complex-float", element_type::c32},
                                                         {"complex-double", element_type::c64}};
  return names;
}

std::string name_of(slot entry) { return stored_profile::entry_name(entry.kind, entry.type, entry.shape); }

/// The slots that share one search: the first is searched, and the others try its result.
using family = std::vector<slot>;

std::vector<family> families_for(const std::vector<element_type>& types, const danube::ocl::device& target) {
  const std::size_t shapes = device::choose_profile(target).is_cpu() ? 1 : device::product_shape_count;
  std::vector<family> families;
  for (std::size_t shape = 0; shape < shapes; ++shape) {
    for (const element_type type : types) {
      family& products = families.emplace_back();
      for (int kind = device::MATRIX_PRODUCT_NN_TYPE; kind <= device::MATRIX_PRODUCT_TT_TYPE; ++kind) {
        products.push_back({static_cast<expression_type>(kind), type, static_cast<product_shape>(shape)});
      }
    }
  }
  const element_type widest = target.double_support() ? element_type::f64 : element_type::f32;
  for (int kind = device::loop_template_count - 1; kind >= 0; --kind)
    families.push_back({{static_cast<expression_type>(kind), widest, {}}});
  return families;
}

std::vector<family> chosen_families(const options& chosen, const danube::ocl::device& target) {
  std::vector<element_type> types;
  for (const auto& [name, type] : type_names()) {
    const bool is_named = std::find(chosen.types.begin(), chosen.types.end(), name) != chosen.types.end();
    if (is_named && (target.double_support() || !needs_double(type))) types.push_back(type);
  }
  std::vector<family> kept;
  for (family slots : families_for(types, target)) {
    const auto is_left_out = [&](slot entry) { return name_of(entry).find(chosen.only) == std::string::npos; };
    slots.erase(std::remove_if(slots.begin(), slots.end(), is_left_out), slots.end());
    if (!slots.empty()) kept.push_back(slots);
  }
  if (kept.empty()) throw std::runtime_error("no template's name contains '" + chosen.only + "'; --show lists them");
  return kept;
}

class tuner {
 public:
  tuner(const danube::ocl::device& target, double seconds) : target_(target), stored_(target), budget_(seconds) {
    if (stored_.path().empty()) throw std::runtime_error("there is nowhere to store a profile: set DANUBE_PROFILE_DIR");
    if (stored_.state() == stored_profile::condition::newer) {
      throw std::runtime_error(stored_.path() + " is from a later danube; move it away to tune with this one");
    }
    std::vector<element_type> types;
    for (const auto& named : type_names()) types.push_back(named.second);
    for (const family& slots : families_for(types, target)) {
      for (const slot entry : slots) {
        if (template_parameters given; stored_.find(name_of(entry), given)) entries_[name_of(entry)] = given;
      }
    }
    save();
  }

  /// Each family gets an equal share of the time that is left.
  void run(const std::vector<family>& families) {
    std::printf("%-34s %6s %7s %10s %6s\n", "template", "tried", "failed", "ms", "gain");
    std::size_t done = 0;
    for (; done < families.size() && clock_.get() < budget_; ++done) {
      tune(families[done], clock_.get() + (budget_ - clock_.get()) / static_cast<double>(families.size() - done));
    }
    line_.show("");
    if (done < families.size()) std::printf("Time ran out before %s.\n", name_of(families[done].front()).c_str());
    std::printf("%zu tuned entries are in %s\n", entries_.size(), stored_.path().c_str());
  }

 private:
  search start(slot entry) {
    show_progress(entry);
    std::size_t& size = sizes_[entry.type];
    if (size == 0) size = telling_size(entry.type);
    return {entry, parameters_for(target_, stored_, entry.kind, entry.type, entry.shape), size};
  }

  void tune(const family& slots, double until) {
    search first = start(slots.front());
    const template_parameters initial = first.best();
    do {
      const auto candidate = first.neighbour();
      if (!candidate) break;
      first.consider(*candidate);
      show_progress(slots.front());
    } while (clock_.get() < until);
    conclude(slots.front(), first);
    for (std::size_t i = 1; i < slots.size() && first.best() != initial && clock_.get() < budget_; ++i) {
      search other = start(slots[i]);
      other.consider(first.best());
      conclude(slots[i], other);
    }
  }

  void conclude(slot entry, const search& done) {
    const double gain = done.gain();
    if (gain > 1) {
      entries_[name_of(entry)] = done.best();
      save();
    }
    line_.show("");
    std::printf("%-34s %6zu %7zu %10.4f %5.2fx\n", name_of(entry).c_str(), done.tried(), done.failed(),
                1e3 * done.seconds(), std::max(gain, 1.0));
    std::fflush(stdout);
  }

  void save() const {
    std::string lines;
    for (const auto& [name, given] : entries_) lines += stored_profile::line(name, given);
    stored_.save(lines);
  }

  void show_progress(slot entry) const {
    constexpr std::size_t width = 30;
    const double share = std::min(clock_.get() / budget_, 1.0);
    std::string bar(static_cast<std::size_t>(share * width), '#');
    bar.resize(width, '-');
    line_.show(("[" + bar + "] " + std::to_string(static_cast<int>(100 * share)) + "% " + name_of(entry)).c_str());
  }

  danube::ocl::device target_;
  stored_profile stored_;
  double budget_;
  danube::tools::timer clock_;
  terminal::status_line line_;
  std::map<std::string, template_parameters> entries_;
  std::map<element_type, std::size_t> sizes_;
};

void show(const std::vector<family>& families, const danube::ocl::device& target) {
  const stored_profile stored(target);
  std::printf("Profile: %s (%s)\n", stored.path().empty() ? "off" : stored.path().c_str(), stored.describe_state());
  for (const family& slots : families) {
    for (const slot entry : slots) {
      template_parameters tuned;
      const bool is_stored = stored.find(name_of(entry), tuned);
      const char* reason = is_stored ? reason_to_refuse(target, entry.kind, entry.type, tuned) : nullptr;
      if (reason != nullptr) std::printf("refused:  %s: %s\n", name_of(entry).c_str(), reason);
      const template_parameters used = parameters_for(target, stored, entry.kind, entry.type, entry.shape);
      std::printf("%-9s %s", is_stored && reason == nullptr ? "tuned:" : "built in:",
                  stored_profile::line(name_of(entry), used).c_str());
    }
  }
}

}  // namespace
}  // namespace tune

int main(int argc, char** argv) {
  CLI::App app("Searches the kernels' parameters on a device, and stores a profile that danube finds by itself.",
               "danube-tune");
  app.footer("The profile goes to DANUBE_PROFILE_DIR, or else to the user's settings folder.");
  app.set_version_flag("--version", "danube " DANUBE_VERSION_STRING);
  tune::options chosen;
  app.add_option("--seconds", chosen.seconds, "The time to take, give or take one candidate")->capture_default_str();
  app.add_option("--device", chosen.device, "Index or part of a name; see danube-info");
  app.add_option("--types", chosen.types, "The products' element types")
      ->delimiter(',')
      ->capture_default_str()
      ->check(CLI::IsMember(tune::type_names()));
  app.add_option("--only", chosen.only, "Only the templates whose names contain this");
  app.add_flag("--show", chosen.shows, "List the parameters in use, and tune nothing");
  CLI11_PARSE(app, argc, argv);

  try {
    if (!(chosen.seconds > 0 && chosen.seconds <= 1e6))
      throw std::runtime_error("--seconds must be above 0 and at most 1000000");
    const danube::ocl::device target = danube::ocl::find_device(chosen.device);
    const auto families = tune::chosen_families(chosen, target);
    std::printf("Device: %s\n", target.name().c_str());
    if (chosen.shows) {
      tune::show(families, target);
    } else {
      danube::ocl::setup_context(0, target);
      tune::tuner(target, chosen.seconds).run(families);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "danube-tune: %s\n", error.what());
    return 1;
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
