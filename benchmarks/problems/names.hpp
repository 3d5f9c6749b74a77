// Problems by name: a kind and the side of its grid, such as diff7_100.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "problems/matrices.hpp"

namespace bench {

struct problem_name {
  explicit problem_name(const std::string& called)
      : text(called), kind(called.substr(0, called.find('_'))), side(std::stoi(called.substr(called.find('_') + 1))) {
    if (side < 2 || side > (kind.back() == '5' ? 20000 : 600)) throw std::invalid_argument("bad side in " + called);
  }

  point cube() const { return {side, side, side}; }
  bool is_symmetric() const { return kind.find("conv") != 0; }

  csr_matrix generated() const {
    const auto n = static_cast<std::size_t>(side);
    if (kind == "diff5") return diffusion({side, side, 1}, stencil::star);
    if (kind == "diff7") return diffusion(cube(), stencil::star);
    if (kind == "diff27") return diffusion(cube(), stencil::box);
    if (kind == "conv5") return convection({side, side, 1}, 2);
    if (kind == "conv7") return convection(cube(), 2);
    if (kind == "periodic7") return periodic_diffusion(cube());
    if (kind == "masked7") return masked_diffusion(cube());
    if (kind == "anisotropic7") return anisotropic_diffusion(cube(), 1000);
    if (kind == "jumps7") return diffusion_with_inclusions(cube(), 1e6);
    if (kind == "tet1" || kind == "tet3") return tetrahedral_mesh(cube(), kind == "tet1" ? 1 : 3);
    if (kind == "elasticity") return elasticity(cube());
    if (kind == "scalefree") return scale_free_graph(n * n * n, 4);
    if (kind != "mesh1" && kind != "mesh3") throw std::invalid_argument("no problem is called " + kind);
    if ((n & (n - 1)) != 0) throw std::invalid_argument("the side of a mesh is a power of two");
    return irregular_mesh(side, kind == "mesh1" ? 1 : 3);
  }

  std::string text, kind;
  int side;
};

}  // namespace bench
