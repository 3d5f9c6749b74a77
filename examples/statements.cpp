// Keeps the two halves of a Fibonacci step as statements, shows their nodes and their kernel, and runs them.
#include <danube/statements/printing.hpp>
#include <danube/statements/statements_container.hpp>
#include <iostream>
#include <string>

int main() {
  using namespace danube;
  using device_specific::statements_container;
  using scheduler::statement;

  vector<int> previous(4), current = scalar_vector<int>(4, 1);
  const statement shift(previous, op_assign(), current), add(current, op_inplace_add(), previous);
  std::cout << add;

  // Both read the old values, so one kernel does the step without a temporary.
  const statements_container step(shift, add, statements_container::INDEPENDENT);
  const std::string source = opencl_source(step);
  std::cout << source.substr(source.rfind("KERNEL"));

  for (int n = 1; n < 20; ++n) execute(step);
  std::cout << "F(20) = " << current[0] << '\n';
  return current[3] == 6765 ? 0 : 1;
}
