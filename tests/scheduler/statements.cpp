// Statements from expressions and from nodes, alone and in containers.
#include <boost/test/unit_test.hpp>
#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/dense/matrix.hpp"
#include "danube/statements/printing.hpp"
#include "danube/statements/statements_container.hpp"

namespace {

using namespace danube::scheduler;
using namespace danube::linalg;
using danube::op_assign;
using danube::device_specific::statements_container;
using numbers = std::vector<float>;
using device_vector = danube::vector<float>;

device_vector uploaded(const numbers& host) {
  device_vector x;
  danube::copy(host, x);
  return x;
}

template <class X>
numbers downloaded(const X& x) {
  numbers host(x.size());
  danube::copy(x, host);
  return host;
}

template <class X>
std::string text_of(const X& x) {
  std::ostringstream out;
  out << x;
  return out.str();
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

lhs_rhs_element of_floats(statement_node_type_family family, statement_node_subtype subtype) {
  lhs_rhs_element made;
  made.type_family = family;
  made.subtype = subtype;
  made.numeric_type = FLOAT_TYPE;
  return made;
}

lhs_rhs_element pointing_to(device_vector* x) {
  lhs_rhs_element made = of_floats(VECTOR_TYPE_FAMILY, DENSE_VECTOR_TYPE);
  made.vector_float = x;
  return made;
}

lhs_rhs_element result_of(std::size_t index) {
  lhs_rhs_element made;
  made.type_family = COMPOSITE_OPERATION_FAMILY;
  made.node_index = index;
  return made;
}

statement_node binary(const lhs_rhs_element& lhs, operation_node_type type, const lhs_rhs_element& rhs) {
  return {lhs, {OPERATION_BINARY_TYPE_FAMILY, type}, rhs};
}

struct operands {
  operands() {
    danube::copy(std::vector<numbers>{{1, 2, 0}, {0, 1, 3}, {4, 0, 1}}, A);
    danube::copy(std::vector<numbers>{{0, 2, 0}, {0, 0, 3}, {4, 0, 0}}, S);
  }

  device_vector x = uploaded({1, -2, 3}), y = uploaded({4, 5, 6}), z{3};
  danube::matrix<float> A;
  danube::compressed_matrix<float> S;
};

/// Checks the value of the statement, and of one that is rebuilt from its nodes, in which `operation` must occur.
template <class Target, class Value>
void check_both_forms(Target&& target, const Value& value, const std::string& expected, const std::string& operation) {
  const statement from_expression(target, op_assign(), value);
  BOOST_TEST(occurrences(text_of(from_expression), operation) > 0U, text_of(from_expression) << "lacks " << operation);
  for (const statement& form : {from_expression, statement(from_expression.array())}) {
    danube::detail::fill_with_zeros(target.as_tree()->value);
    execute(form);
    BOOST_TEST(text_of(target) == expected);
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(statements, operands)

BOOST_AUTO_TEST_CASE(expressions_survive_the_way_through_nodes) {
  danube::scalar<float> s = 2;
  check_both_forms(z, 2 * x - element_prod(x, element_fabs(y)) / s, "[3](0,1,-3)", "BINARY_ELEMENT_PROD");
  check_both_forms(s, inner_prod(x, y), "12", "BINARY_INNER_PROD");
  check_both_forms(s, norm_1(x), "6", "UNARY_NORM_1");
  check_both_forms(s, norm_inf(x), "3", "UNARY_NORM_INF");
  check_both_forms(s, norm_2(uploaded({3, 4})), "5", "UNARY_NORM_2");
  check_both_forms(s, sum(x), "2", "VECTOR_REDUCTION");
  check_both_forms(z, prod(trans(A), x), "[3](13,0,-3)", "BINARY_MAT_VEC_PROD");
  check_both_forms(z, prod(A, x + y), "[3](11,30,29)", "BINARY_MAT_VEC_PROD");
  check_both_forms(z, row_sum(A), "[3](3,4,5)", "ROWS_REDUCTION");
  check_both_forms(z, y + prod(S, x), "[3](0,14,10)", "EXPRESSION_TYPE");
  danube::matrix<float> C(2, 2);
  const danube::slice corners(0, 2, 2);
  check_both_forms(C, prod(project(A, corners, corners), trans(project(A, danube::range(1, 3), danube::range(1, 3)))),
                   "[2,2]((1,0),(7,1))", "BINARY_MAT_MAT_PROD");
  danube::vector<int> whole(3);
  check_both_forms(whole, element_cast<int>(x), "[3](1,-2,3)", "UNARY_CAST_INT");
}

BOOST_AUTO_TEST_CASE(updates_run_again_on_new_values) {
  const statement add(z, danube::op_inplace_add(), x), subtract(z, danube::op_inplace_sub(), y);
  execute(add);
  danube::copy(numbers{10, 10, 10}, x);
  execute(add);
  execute(subtract);
  BOOST_TEST(downloaded(z) == (numbers{7, 3, 7}));
  BOOST_TEST(text_of(add) ==
             "Node 0: (VECTOR_TYPE_FAMILY, DENSE_VECTOR_TYPE (float)), (OPERATION_BINARY_TYPE_FAMILY, "
             "OPERATION_BINARY_INPLACE_ADD_TYPE), (VECTOR_TYPE_FAMILY, DENSE_VECTOR_TYPE (float))\n");
  BOOST_CHECK_THROW(statement(z, op_assign(), device_vector(4)), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(nodes_follow_their_objects) {
  lhs_rhs_element sparse = of_floats(MATRIX_TYPE_FAMILY, COMPRESSED_MATRIX_TYPE);
  sparse.compressed_matrix_float = &S;
  const statement product({binary(pointing_to(&x), OPERATION_BINARY_ASSIGN_TYPE, result_of(1)),
                           binary(sparse, OPERATION_BINARY_MAT_VEC_PROD_TYPE, pointing_to(&x))});
  x.fast_swap(y);
  execute(product);
  BOOST_TEST(downloaded(x) == (numbers{10, 18, 16}));

  lhs_rhs_element dense = of_floats(MATRIX_TYPE_FAMILY, DENSE_MATRIX_TYPE),
                  one = of_floats(SCALAR_TYPE_FAMILY, HOST_SCALAR_TYPE);
  dense.matrix_float = &A;
  one.numeric_type = UINT_TYPE;
  one.host_uint = 1;
  execute(statement({binary(pointing_to(&z), OPERATION_BINARY_ASSIGN_TYPE, result_of(1)),
                     binary(dense, OPERATION_BINARY_MATRIX_COLUMN_TYPE, one)}));
  BOOST_TEST(downloaded(z) == (numbers{2, 1, 0}));
}

BOOST_AUTO_TEST_CASE(meaningless_nodes_are_refused_before_anything_runs) {
  const statement_node root = binary(pointing_to(&z), OPERATION_BINARY_ASSIGN_TYPE, result_of(1));
  const lhs_rhs_element vector = pointing_to(&x), number = of_floats(SCALAR_TYPE_FAMILY, HOST_SCALAR_TYPE);
  const statement::container_type faulty[] = {{},
                                              {root},
                                              {root, {}},
                                              {binary(vector, OPERATION_BINARY_ADD_TYPE, vector)},
                                              {binary(number, OPERATION_BINARY_ASSIGN_TYPE, number)},
                                              {root, binary(vector, OPERATION_BINARY_ADD_TYPE, result_of(1))},
                                              {root, binary(vector, OPERATION_BINARY_ADD_TYPE, pointing_to(nullptr))},
                                              {root, binary(vector, OPERATION_BINARY_MULT_TYPE, vector)},
                                              {root, binary(vector, OPERATION_BINARY_MAT_VEC_PROD_TYPE, vector)},
                                              {root, binary(vector, OPERATION_BINARY_ASSIGN_TYPE, vector)}};
  for (const statement::container_type& nodes : faulty) {
    BOOST_CHECK_THROW(execute(statement(nodes)), statement_not_supported_exception);
    const statements_container both(statement(y, op_assign(), x), nodes, statements_container::SEQUENTIAL);
    BOOST_CHECK_THROW(execute(both), danube::device_specific::generator_not_supported_exception);
  }
  BOOST_TEST(downloaded(y) == (numbers{4, 5, 6}));
}

BOOST_AUTO_TEST_CASE(the_order_decides_which_values_are_read) {
  using namespace danube::device_specific;
  for (const binding_policy_t policy : {BIND_TO_HANDLE, BIND_ALL_UNIQUE}) {
    x = uploaded({1, -2, 3});
    y = uploaded({4, 5, 6});
    danube::scalar<float> s;
    device_vector pair(2);
    const statements_container::data_type list{statement(x, op_assign(), x + y), statement(y, op_assign(), x),
                                               statement(s, op_assign(), sum(x)),
                                               statement(pair, op_assign(), project(y, danube::range(1, 3)))};
    execute({list, statements_container::INDEPENDENT}, policy);
    BOOST_TEST(text_of(x) + text_of(y) + text_of(s) + text_of(pair) == "[3](5,3,9)[3](1,-2,3)2[2](5,6)");
    execute({list, statements_container::SEQUENTIAL}, policy);
    BOOST_TEST(text_of(x) + text_of(y) + text_of(s) + text_of(pair) == "[3](6,1,12)[3](6,1,12)19[2](1,12)");
  }
}

BOOST_AUTO_TEST_CASE(the_source_shows_kernels_and_bindings_and_changes_nothing) {
  using namespace danube::device_specific;
  const statement update(x, danube::op_inplace_add(), element_prod(y, y));
  BOOST_TEST(occurrences(opencl_source(update), "global char* buffer_") == 2U);
  BOOST_TEST(occurrences(opencl_source(update, BIND_ALL_UNIQUE), "global char* buffer_") == 4U);
  const statement copy_back(y, op_assign(), x);
  for (const auto order : {statements_container::SEQUENTIAL, statements_container::INDEPENDENT})
    BOOST_TEST(occurrences(opencl_source({update, copy_back, order}), "// Launch of") == 1U);
  BOOST_TEST(occurrences(opencl_source(statement(y, op_assign(), prod(A, x))), "// Launch of row_sums") == 1U);
  BOOST_TEST(text_of(x) + text_of(y) == "[3](1,-2,3)[3](4,5,6)");
}

BOOST_AUTO_TEST_SUITE_END()
