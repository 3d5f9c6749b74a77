// Linked with a source that includes every forwarding header, which shows that all compile and that the library can be
// in two translation units. Its argument is the package's version, which the headers must state too.
#include <danube/danube.hpp>
#include <string>
#include <type_traits>
#include <viennacl/version.hpp>

static_assert(std::is_same_v<viennacl::vector<double>, danube::vector<double>>);
static_assert(VIENNACL_MAJOR_VERSION * 10000 + VIENNACL_MINOR_VERSION * 100 + VIENNACL_PATCH_VERSION == 10701);

int main(int argc, char** argv) {
  using std::to_string;
  const std::string version =
      to_string(DANUBE_MAJOR_VERSION) + '.' + to_string(DANUBE_MINOR_VERSION) + '.' + to_string(DANUBE_PATCH_VERSION);
  return argc == 2 && version == argv[1] && version == DANUBE_VERSION_STRING ? 0 : 1;
}
