// Writes the values of a kernel plan in OpenCL C. Value i is called v_i; the view behind it starts at at_i.
#pragma once

#include <string>

#include "danube/device_specific/element_source.hpp"
#include "danube/device_specific/kernel_arguments.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

class value_source {
 public:
  DANUBE_COLD value_source(const context& ctx, const kernel_plan& plan, const traversal& walk,
                           function_library& library)
      : functions(library), plan_(plan), has_lines_(walk.has_lines) {
    for (int i = 0; i < plan.used.count; ++i) {
      if (needs_double(plan.code[i].type)) ocl::DOUBLE_PRECISION_CHECKER<double>::apply(ctx.opencl_context());
    }
  }

  function_library& functions;
  /// Whether every value of the loop is an array over the lanes, rather than only the loads.
  bool holds_all = false;

  /// Declares the start of every view.
  DANUBE_COLD std::string pointers() const {
    std::string text;
    for (int i = 0; i < plan_.used.count; ++i) {
      const instruction& step = plan_.code[i];
      if (step.code != scheduler::op::view && step.code != scheduler::op::store) continue;
      detail::append(text, "  global $0* const at_$1 = (global $0*)(buffer_$2 + offset_$1);\n",
                     {opencl_name(step.type), i, step.buffer});
    }
    return text;
  }

  /// The entry of a view or store at position `i` of line `J`.
  DANUBE_COLD std::string entry(int value, const char* i) const {
    return detail::text("at_$0[$1]", {value, position(value, i)});
  }

  /// The value from the variables of its operands.
  DANUBE_COLD std::string from_operands(int value) { return expression(value, "I", false); }

  /// The value at position `i`, from memory and the prologue alone.
  DANUBE_COLD std::string from_memory(int value, const char* i) {
    return plan_.code[value].when == stage::prologue ? variable(value) : expression(value, i, true);
  }

  DANUBE_COLD std::string variable(int value) const {
    const instruction& step = plan_.code[value];
    if (step.code == scheduler::op::sparse_product) return detail::text("v_$0[lane]", {value});
    return detail::text(
        (holds_all || step.code == scheduler::op::view) && step.when == stage::loop ? "v_$0[HELD]" : "v_$0", {value});
  }

  /// Defines the value's variable; a constant is a parameter already.
  DANUBE_COLD void define(std::string& out, int value) {
    const instruction& step = plan_.code[value];
    if (step.code == scheduler::op::constant) return;
    detail::append(out, "  const $0 v_$1 = $2;\n", {opencl_name(step.type), value, from_operands(value)});
  }

  /// The name of the function behind an element-wise value.
  DANUBE_COLD std::string function_of(const instruction& step) {
    element_type types[3] = {};
    for (int k = 0; k < step.operand_count; ++k) types[k] = plan_.code[step.operands[k]].type;
    return functions.element_function(step.code, step.type, types, step.operand_count);
  }

 private:
  DANUBE_COLD std::string position(int value, const char* i) const {
    const instruction& step = plan_.code[value];
    if (step.when != stage::loop) return detail::text("0");
    const char* patterns[] = {"$0", "($0) * step_$1", "0"};
    std::string text = detail::text(patterns[static_cast<int>(step.step)], {i, value});
    if (has_lines_) detail::append(text, " + J * line_step_$0", {value});
    return text;
  }

  DANUBE_COLD std::string expression(int value, const char* i, bool nested) {
    using scheduler::op;
    const instruction& step = plan_.code[value];
    if (step.code == op::view) return entry(value, i);
    if (step.code == op::index) return detail::text("(offset_$0 + $1)", {value, position(value, i)});
    if (step.code == op::gather) return from_memory(step.operands[0], variable(step.operands[1]).c_str());
    std::string operands;
    for (int k = 0; k < step.operand_count; ++k) {
      const int operand = step.operands[k];
      detail::append(operands, k == 0 ? "$0" : ", $0", {nested ? from_memory(operand, i) : variable(operand)});
    }
    return detail::text("$0($1)", {function_of(step), operands});
  }

  const kernel_plan& plan_;
  bool has_lines_;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
