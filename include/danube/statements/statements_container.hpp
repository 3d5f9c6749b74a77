// Several statements for the generator at once, and the OpenCL source that it writes for them.
#pragma once

#include <list>
#include <stdexcept>
#include <string>
#include <utility>

#include "danube/statements/statement.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

/// No kernel can be written for the statements.
class generator_not_supported_exception : public scheduler::statement_not_supported_exception {
 public:
  using scheduler::statement_not_supported_exception::statement_not_supported_exception;
};

enum binding_policy_t {
  BIND_ALL_UNIQUE,  ///< Each use of an operand is an argument of its own.
  BIND_TO_HANDLE,   ///< A buffer that is used twice is one argument.
};

class statements_container {
 public:
  using data_type = std::list<scheduler::statement>;
  enum order_type {
    SEQUENTIAL,   ///< Each statement sees the results of those before it.
    INDEPENDENT,  ///< All read what the operands held before any of them.
  };

  statements_container(data_type data, order_type order) : data_(std::move(data)), order_(order) {}
  statements_container(const scheduler::statement& only) : data_(1, only), order_(INDEPENDENT) {}
  statements_container(const scheduler::statement& first, const scheduler::statement& second, order_type order)
      : data_{first, second}, order_(order) {}

  const data_type& data() const { return data_; }
  order_type order() const { return order_; }

 private:
  data_type data_;
  order_type order_;
};

/// Statements that have all been checked, so that a faulty one leaves every operand as it was.
class checked_statements {
 public:
  explicit checked_statements(const statements_container& statements)
      : is_simultaneous_(statements.order() == statements_container::INDEPENDENT) {
    for (const scheduler::statement& given : statements.data()) {
      const scheduler::assignment ready = checked(given);
      if (ready.target->extent().empty()) continue;
      list_.push_back(ready);
      if (is_simultaneous_ && !detail::share_opencl_context(list_[0].target->value, ready.target->value))
        throw generator_not_supported_exception("independent statements must share an OpenCL context");
    }
  }

  void run(binding_policy_t policy) const {
    planner kernels;
    if (policy == BIND_ALL_UNIQUE) kernels.keep_operands_apart();
    if (is_simultaneous_ && list_.size() > 1) return kernels.run_simultaneously(list_.begin(), list_.size());
    for (const scheduler::assignment& next : list_) kernels.add(next.target, next.value);
    kernels.flush();
  }

  /// Which kernels run is decided as they do, so this runs them and then restores the targets.
  std::string source(binding_policy_t policy) const {
    detail::sequence<scheduler::assignment> undo;
    for (const scheduler::assignment& next : list_)
      undo.push_back({next.target, leaf(detail::evaluated(next.target, next.target->type()))});
    const auto restore = [&] {
      for (const scheduler::assignment& back : undo) detail::assign_view(back.target, back.value);
    };
    std::string log;
    try {
      source_logger logger(log);
      run(policy);
    } catch (...) {
      restore();
      throw;
    }
    restore();
    return log;
  }

 private:
  class source_logger final : ocl::detail::observer {
   public:
    explicit source_logger(std::string& log) : log_(log) {}

   private:
    void before(const ocl::detail::command& next) override {
      if (next.source == nullptr) return;
      const bool is_known = log_.find(*next.source) != std::string::npos;
      detail::append(log_, is_known ? "// Launch of $0, above\n" : "// Launch of $0\n$1\n",
                     {*next.function, *next.source});
    }

    std::string& log_;
  };

  static scheduler::assignment checked(const scheduler::statement& given) {
    try {
      return given.as_assignment();
    } catch (const scheduler::statement_not_supported_exception& reason) {
      throw generator_not_supported_exception(reason.what());
    }
  }

  detail::sequence<scheduler::assignment> list_;
  bool is_simultaneous_;
};

/// Runs the statements in as few kernels as their order allows.
inline void execute(const statements_container& statements, binding_policy_t policy = BIND_TO_HANDLE) {
  checked_statements(statements).run(policy);
}

/// The programs of all kernels that `execute` launches, each after a comment that names its kernel. It takes as long as
/// `execute`, and needs memory for a copy of the targets, which end up unchanged.
inline std::string opencl_source(const statements_container& statements, binding_policy_t policy = BIND_TO_HANDLE) {
  return checked_statements(statements).source(policy);
}

}  // namespace danube::device_specific
DANUBE_COLD_END
