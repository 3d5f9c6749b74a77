// Matrix Market files, to and from host and device containers. Failures throw io::file_error.
#pragma once

#include <string>

#include "danube/io/device_containers.hpp"
#include "danube/io/host_containers.hpp"
#include "danube/io/matrix_market/reader.hpp"
#include "danube/io/matrix_market/writer.hpp"

namespace danube::io {

/// Gives `target` the shape and content of the file, and returns the number of lines read.
template <class M>
long read_matrix_market_file(M&& target, const std::string& path, const market_read_options& options) {
  market_reader reader(path);
  reader.read(target, options);
  return static_cast<long>(reader.lines_read());
}

template <class M>
long read_matrix_market_file(M&& target, const std::string& path, long index_base = 1) {
  return io::read_matrix_market_file(target, path, market_read_options{index_base});
}

/// The file appears whole or not at all.
template <class M>
void write_matrix_market_file(const M& source, const std::string& path, const market_write_options& options) {
  detail::write_form(detail::container<M>::load(source), path, options);
}

template <class M>
void write_matrix_market_file(const M& source, const std::string& path, long index_base = 1) {
  market_write_options options;
  options.index_base = index_base;
  io::write_matrix_market_file(source, path, options);
}

}  // namespace danube::io
