// What the pictures share: an SVG document with a heading, safe text, and the ticks of an axis.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "danube/io/output_file.hpp"
#include "outcome.hpp"

namespace solve {

/// The bytes of the printable UTF-8 character that `bytes` starts with, or 0 if it is anything else.
inline std::size_t printable_length(std::string_view bytes) {
  const auto byte = [&](std::size_t k) { return char32_t{static_cast<unsigned char>(bytes[k])}; };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7F ? 1 : 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : (byte(0) < 0xF0 ? 3 : 4);
  if (byte(0) < 0xC0 || byte(0) > 0xF4 || bytes.size() < length) return 0;
  char32_t code = byte(0) & (0x7FU >> length);
  for (std::size_t k = 1; k < length; ++k) {
    if (byte(k) >> 6U != 2) return 0;
    code = code << 6U | (byte(k) & 0x3FU);
  }
  constexpr char32_t least[] = {0xA0, 0x800, 0x10000};  // below are controls and overlong forms
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return code < least[length - 2] || is_reserved ? 0 : length;
}

/// Any bytes as XML text, of which only the last `most` characters are kept. What is not printable shows as \xHH.
inline std::string xml_text(std::string_view bytes, std::size_t most = std::string::npos) {
  std::vector<std::string> characters;
  while (!bytes.empty()) {
    const std::size_t length = printable_length(bytes);
    const unsigned first = static_cast<unsigned char>(bytes[0]);
    if (length == 0) {
      for (const char c : {'\\', 'x', "0123456789ABCDEF"[first / 16], "0123456789ABCDEF"[first % 16]})
        characters.emplace_back(1, c);
    } else if (first == '<' || first == '>' || first == '&') {
      characters.push_back("&#" + std::to_string(first) + ";");
    } else {
      characters.emplace_back(bytes.substr(0, length));
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  const std::size_t dropped = characters.size() - std::min(characters.size(), most);
  std::string text = dropped > 0 ? "&#8230;" : "";
  for (std::size_t k = dropped; k < characters.size(); ++k) text += characters[k];
  return text;
}

/// The least of 1, 2, 5, 10, 20, ... that divides `range` into at most `most` steps.
inline std::size_t tick_step(std::size_t range, std::size_t most) {
  for (std::size_t power = 1;; power *= 10) {
    for (const std::size_t step : {power, 2 * power, 5 * power}) {
      if (range <= most * step) return step;
    }
  }
}

/// Positions are in pixels from the top left corner.
class svg_picture {
 public:
  static constexpr double width = 720, margin = 80, heading_height = 72;

  svg_picture(double height, const std::string& title, const std::string& subtitle) {
    add(R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="$0" height="$1" viewBox="0 0 $0 $1" )svg"
        R"svg(font-family="sans-serif" font-size="12" fill="#333">)svg",
        {number(width), number(height)});
    add(R"svg(<title>$0</title><rect width="100%" height="100%" fill="white"/>)svg", {xml_text(title)});
    add(R"svg(<text x="$0" y="28" font-size="16" font-weight="bold">$1</text>)svg",
        {number(margin), xml_text(title, 56)});
    label(margin, 48, "start", subtitle);
  }

  static std::string number(double pixels) { return format_number("%.6g", pixels); }

  /// Markup, with $0, $1, ... replaced by the pieces as they are.
  void add(const char* pattern, danube::detail::text_pieces pieces) {
    markup_ += danube::detail::text(pattern, pieces) + '\n';
  }

  /// `anchor` is start, middle or end.
  void label(double x, double y, const char* anchor, const std::string& words) {
    add(R"svg(<text x="$0" y="$1" text-anchor="$2">$3</text>)svg", {number(x), number(y), anchor, xml_text(words)});
  }

  void line(double x, double y, double dx, double dy, const char* style) {
    add(R"svg(<path d="M$0 $1l$2 $3" $4/>)svg", {number(x), number(y), number(dx), number(dy), style});
  }

  void frame(double x, double y, double dx, double dy) {
    add(R"svg(<rect x="$0" y="$1" width="$2" height="$3" fill="none" stroke="#888"/>)svg",
        {number(x), number(y), number(dx), number(dy)});
  }

  void save(const std::string& path) const {
    write_checked_path([&] {
      danube::io::output_file file(path);
      file.write(markup_);
      file.write("</svg>\n");
      file.commit();
    });
  }

 private:
  std::string markup_;
};

}  // namespace solve
