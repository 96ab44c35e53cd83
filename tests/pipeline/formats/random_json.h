#pragma once

#include <fmt/format.h>

#include <random>

namespace millrace::test {

/// Messages whose fields mostly keep their types, with every oddity now and then.
class RandomJson {
public:
    RandomJson(unsigned seed, int oddPercent) : random_(seed), oddPercent_(oddPercent) {}

    std::string message() {
        std::string text = object({"n", "x", "s", "b", "o", "l", "o.k", "a key of some length", "z"}, 0);
        if (odd())
            damage(text);
        return odd() ? pick({" ", "\xef\xbb\xbf", std::string("\0\0\0\0\7", 5)}) + text + blank() : text;
    }

    /// As one producer writes: only the values vary.
    std::string sameShape() {
        std::string text = R"({"n":)" + value("n", 1) + R"(, "a key of some length":)" + value("s", 1) +
                           R"(,"z":[)" + value("x", 1) + R"(,{"s":)" + value("s", 1) + R"(}],"o":{"k":)" +
                           value("x", 1) + R"(},"l":[true,)" + value("x", 1) + R"(],"b":)" + value("b", 1) +
                           R"(,"n":)" + value("n", 1) + "}";
        if (odd())
            damage(text);
        return text;
    }

    std::string real() {
        std::string text =
            pick({"", "-"}) + (below(4) == 0 ? "0" : std::to_string(1 + below(9)) + digits(below(9)));
        text += "." + std::string(below(4) == 0 ? below(5) : 0, '0') + digits(1 + below(11));
        return below(4) == 0 ? text + pick({"e", "E", "e+", "e-", "E-0"}) + std::to_string(below(10)) : text;
    }

    size_t below(size_t bound) { return random_() % bound; }
    std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

private:
    bool odd() { return below(100) < oddPercent_; }
    std::string blank() { return below(8) == 0 ? pick({" ", "\n", "\t\r "}) : ""; }

    std::string digits(size_t count) {
        std::string text;
        while (text.size() < count)
            text += static_cast<char>('0' + below(10));
        return text;
    }

    std::string integer() { return std::to_string(static_cast<int64_t>(random_()) >> below(64)); }

    std::string oddScalar() {
        return pick({"-0",
                     "-0.0",
                     "0e0",
                     "1.0",
                     "1e2",
                     "01",
                     "1.",
                     ".5",
                     "+1",
                     "-",
                     "1e",
                     "1e400",
                     "0.1e999",
                     "1e-400",
                     "NaN",
                     "-Infinity",
                     "tru",
                     "nul",
                     "falsey",
                     "9007199254740992",
                     "9007199254740993",
                     "9007199254740993.0",
                     "9223372036854775807",
                     "9223372036854775808",
                     "-9223372036854775808",
                     "18446744073709551616",
                     "1" + digits(250),
                     "0." + digits(40),
                     "1e23",
                     "8.5e27",
                     "1e-28",
                     R"("\u0001\u0002NaN")",
                     R"("\ud800")",
                     R"("\udc00\ud800")",
                     R"("\ud800\u0041")",
                     R"("\x")",
                     R"("\u12g4")",
                     "\"\t\"",
                     "\"\xc0\x80\"",
                     "\"\xed\xa0\x80\"",
                     "\"\xf4\x90\x80\x80\"",
                     "\"\xe0\x9f\xbf\"",
                     "\"\xe2\x82\"",
                     "\"\x80\"",
                     std::string(70, '[') + std::string(70, ']'),
                     std::string(1'100, '[') + std::string(1'100, ']')});
    }

    std::string string() {
        std::string text = "\"";
        for (size_t left = below(5); left > 0; --left)
            text +=
                pick({"abc", "a longer run of plain text", "é", "€", "😀", "\x7f", "{[,:]}", R"(\")", R"(\\)",
                      R"(\/\b\f\n\r\t)", R"(\u0000)", R"(\u00e9\u20AC)", R"(\uD83D\ude00)", "\xef\xbf\xbf"});
        return text + "\"";
    }

    std::string object(const std::vector<std::string>& keys, int depth) {
        std::string text;
        for (std::string key : keys) {
            if (odd())
                key = pick({"n", "o", "s", "op", "after", "schema", "payload", "_time", "", "value",
                            R"(\u006e)", "l[1]", "a key of some lengtH", "é", "_hidden"});
            if (below(8) != 0)
                text += fmt::format("{}{}\"{}\"{}:", text.empty() ? "" : ",", blank(), key, blank()) +
                        blank() + value(key, depth + 1) + blank();
        }
        return "{" + (text.empty() ? blank() : text) + "}";
    }

    std::string array(const std::string& kind, int depth) {
        std::string text;
        for (size_t left = below(4); left > 0; --left)
            text += (text.empty() ? "" : ",") + blank() + value(kind, depth + 1) + blank();
        return "[" + (text.empty() ? blank() : text) + "]";
    }

    /// The key says of which kind it usually is.
    std::string value(std::string key, int depth) {
        if (odd())
            return oddScalar();
        if (key == "z" || odd())
            key = depth < 4 ? pick({"n", "x", "s", "b", "o", "l", "zs"}) : "s";
        if (below(12) == 0)
            return "null";
        if (key == "op")
            return "\"u\"";
        if (key == "o" || key == "after" || key == "payload")
            return object(
                depth == 1 ? std::vector<std::string>{"k", "s", "o"} : std::vector<std::string>{"n"}, depth);
        if (key == "l" || key == "zs")
            return array(key == "l" ? "x" : "z", depth);
        if (key == "n")
            return integer();
        if (key == "b")
            return pick({"true", "false"});
        if (key == "x" || key == "k" || key == "o.k")
            return below(5) == 0 ? std::to_string(below(1'000)) : real();
        return string();
    }

    void damage(std::string& text) {
        const size_t place = below(text.size());
        const std::string byte =
            pick({"\"", ",", ":", "{", "}", "[", "]", "\\", "0", "e", " ", "\xff", {'\0'}});
        if (const size_t way = below(4); way == 0)
            text.resize(place);
        else
            text.replace(place, way == 1 ? 0 : 1, way == 2 ? "" : byte);
    }

    std::mt19937_64 random_;
    size_t oddPercent_;
};

} // namespace millrace::test
