#include "danube/support/counted.hpp"

#include <boost/test/unit_test.hpp>
#include <utility>

namespace {

using danube::detail::counted;
using danube::detail::counted_ptr;
using danube::detail::make_counted;

struct link_in_chain : counted {
  explicit link_in_chain(int& count) : alive(++count) {}
  ~link_in_chain() override { --alive; }

  int& alive;
  counted_ptr<link_in_chain> next;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(counted_pointers)

BOOST_AUTO_TEST_CASE(the_last_owner_of_any_type_destroys) {
  int alive = 0;
  auto own = make_counted<link_in_chain>(alive);
  BOOST_TEST(own->unique());
  counted_ptr<const counted> base = own;
  counted_ptr<link_in_chain> from_address(own.get());
  BOOST_TEST((base == from_address));
  BOOST_TEST(!own->unique());
  base = std::move(own);
  from_address = nullptr;
  BOOST_TEST(base->unique());
  BOOST_TEST(alive == 1);
  base = nullptr;
  BOOST_TEST(alive == 0);
}

BOOST_AUTO_TEST_CASE(a_pointer_takes_what_its_own_object_holds) {
  int alive = 0;
  auto first = make_counted<link_in_chain>(alive);
  first->next = make_counted<link_in_chain>(alive);
  first = first->next;
  BOOST_TEST(alive == 1);
  BOOST_TEST(first->unique());
}

BOOST_AUTO_TEST_SUITE_END()
