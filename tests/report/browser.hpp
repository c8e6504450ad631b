// Chromium without a window or a network, with a real keyboard, mouse and history.
#pragma once

#include <optional>
#include <string>

#include "os/child_process.hpp"
#include "support/process.hpp"

namespace shadermend::test {

// Each action returns once the page has settled. An error in the page's scripts fails the test.
class Browser {
 public:
  // Its window is 1280 by 800.
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  // With no history.
  void open(const std::string& url);
  // To another page, and Back from there.
  void follow(const std::string& url);
  void come_back();
  void reload();
  // Within the page. -1 is Back.
  void go(int steps);

  // "Tab", "Enter", "End", "ArrowDown" and the like, or a character.
  void press(const std::string& key);
  void type(const std::string& text);
  // In place of what the element holds.
  void paste(const std::string& selector, const std::string& text);
  void click(const std::string& selector);
  void choose(const std::string& selector, const std::string& value);

  // As a string, once awaited. It may call one(), all() and texts() with a selector, and
  // isInView() with an element.
  std::string value_of(const std::string& expression);
  // The same kind of expression, until it is true.
  void wait_until(const std::string& condition);
  // Of every match, with "|" between.
  std::string text(const std::string& selector);
  std::string clipboard();

 private:
  // The reply's JSON.
  std::string call(const std::string& method, const std::string& parameters = "{}");
  std::string next_message();
  void load(const std::string& method, const std::string& parameters);
  void settle();

  TempFolder home_;
  int socket_ = -1;
  std::optional<ChildProcess> process_;
  std::string received_;
  std::string session_;
  int calls_ = 0;
  std::string loaded_document_;
};

// One for all tests, since it is slow to start. Skips the test if Chromium is not installed.
Browser& shared_browser();

}  // namespace shadermend::test
