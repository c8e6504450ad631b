// Speaks the DevTools protocol over Chromium's descriptors 3 and 4.
#include "browser.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>

#include "base/json.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

constexpr int kPatienceInMilliseconds = 120'000;

std::string js_string(const std::string& text) { return Json(text).dump(); }

}  // namespace

Browser::Browser() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("no socket");
  socket_ = ends[0];
  const auto prepare = [&] {
    const int aside = ::fcntl(ends[1], F_DUPFD_CLOEXEC, 5);
    ::dup2(aside, 3);
    ::dup2(aside, 4);
    ::unsetenv("LD_LIBRARY_PATH");
    for (const char* name : {"HOME", "TMPDIR"}) ::setenv(name, home_.path().c_str(), 1);
  };
  std::vector<std::string> command{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-dev-shm-usage",
                                   "--disable-back-forward-cache",
                                   "--disable-background-networking",
                                   "--no-proxy-server",
                                   "--host-resolver-rules=MAP * ~NOTFOUND",
                                   "--user-data-dir=" + home_ / "profile",
                                   "--remote-debugging-pipe"};
  // Chromium refuses to start as root with its sandbox on.
  if (::geteuid() == 0) command.emplace_back("--no-sandbox");
  process_.emplace(command, ChildProcess::Options{.errors = home_ / "log", .prepare = prepare});
  ::close(ends[1]);
  call("Browser.grantPermissions", R"({"permissions": ["clipboardReadWrite"]})");
  const Json tab = Json::parse(call("Target.createTarget", R"({"url": "about:blank"})"));
  const Json wish{{"targetId", tab["targetId"]}, {"flatten", true}};
  session_ = Json::parse(call("Target.attachToTarget", wish.dump()))["sessionId"];
  call("Page.enable");
  call("Page.setLifecycleEventsEnabled", R"({"enabled": true})");
  call("Runtime.enable");
  call("Emulation.setFocusEmulationEnabled", R"({"enabled": true})");
  call("Emulation.setDeviceMetricsOverride",
       R"({"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false})");
}

Browser::~Browser() { ::close(socket_); }

std::string Browser::next_message() {
  std::size_t end = received_.find('\0');
  for (; end == std::string::npos; end = received_.find('\0')) {
    std::array<char, 65536> bytes{};
    pollfd waiting{socket_, POLLIN, 0};
    const bool is_ready = ::poll(&waiting, 1, kPatienceInMilliseconds) == 1;
    const ssize_t size = is_ready ? ::read(socket_, bytes.data(), bytes.size()) : 0;
    if (size <= 0) fail("Chromium does not answer:\n" + read_file(home_ / "log"));
    received_.append(bytes.data(), static_cast<std::size_t>(size));
  }
  std::string message = received_.substr(0, end);
  received_.erase(0, end + 1);
  if (message.starts_with(R"({"method":"Page.lifecycleEvent")")) {
    const Json event = Json::parse(message)["params"];
    if (event["name"] == "load") loaded_document_ = event["loaderId"];
  }
  if (message.starts_with(R"({"method":"Runtime.exceptionThrown")")) ADD_FAILURE() << message;
  return message;
}

std::string Browser::call(const std::string& method, const std::string& parameters) {
  Json request{{"id", ++calls_}, {"method", method}, {"params", Json::parse(parameters)}};
  if (!session_.empty()) request["sessionId"] = session_;
  if (!write_all_without_signal(socket_, request.dump() + '\0')) fail("Chromium has ended");
  for (;;) {
    const Json reply = Json::parse(next_message());
    if (reply.value("id", 0) != calls_) continue;
    if (reply.contains("error")) fail(method + ": " + reply.dump());
    return reply["result"].dump();
  }
}

std::string Browser::value_of(const std::string& expression) {
  const std::string script = R"((async () => {
    const one = (selector) => document.querySelector(selector);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((node) => node.textContent);
    const isInView = (node) => {
      const { left, top, right, bottom } = node.getBoundingClientRect();
      return [[left + 3, top + 3], [right - 3, bottom - 3]]
        .every(([x, y]) => node.contains(document.elementFromPoint(x, y)));
    };
    return String(await ()" + expression +
                             "));})()";
  const Json reply = Json::parse(
      call("Runtime.evaluate", Json{{"expression", script}, {"awaitPromise", true}}.dump()));
  if (reply.contains("exceptionDetails")) fail(expression + ": " + reply["result"].dump());
  return reply["result"]["value"];
}

void Browser::wait_until(const std::string& condition) {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(kPatienceInMilliseconds);
  while (value_of("new Promise(requestAnimationFrame).then(() => " + condition + ")") != "true") {
    if (std::chrono::steady_clock::now() > deadline) fail("waited in vain for " + condition);
  }
}

void Browser::settle() { wait_until("!one('[aria-busy=true]')"); }

void Browser::load(const std::string& method, const std::string& parameters) {
  const std::string before = loaded_document_;
  // A navigation names its document, so the load of the tab's first page cannot pass for it.
  const std::string wanted = Json::parse(call(method, parameters)).value("loaderId", "");
  while (wanted.empty() ? loaded_document_ == before : loaded_document_ != wanted) next_message();
  settle();
}

void Browser::open(const std::string& url) {
  follow("about:blank");
  call("Page.resetNavigationHistory");
  follow(url);
}

void Browser::follow(const std::string& url) { load("Page.navigate", Json{{"url", url}}.dump()); }

// A script that leaves its page may be gone before it answers, so the browser is asked.
void Browser::come_back() {
  const Json history = Json::parse(call("Page.getNavigationHistory"));
  const Json& before = history["entries"].at(history["currentIndex"].get<std::size_t>() - 1);
  load("Page.navigateToHistoryEntry", Json{{"entryId", before["id"]}}.dump());
}

void Browser::reload() { load("Page.reload", "{}"); }

void Browser::go(int steps) {
  value_of("new Promise((resolve) => { addEventListener('popstate', resolve); history.go(" +
           std::to_string(steps) + "); })");
  settle();
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{{"Tab", 9},       {"Enter", 13}, {"PageDown", 34},
                                         {"End", 35},      {"Home", 36},  {"ArrowUp", 38},
                                         {"ArrowDown", 40}};
  Json event{{"type", "keyDown"}, {"key", key}};
  if (key.size() != 1) event["windowsVirtualKeyCode"] = codes.at(key);
  if (key.size() == 1 || key == "Enter") event["text"] = key == "Enter" ? "\r" : key;
  call("Input.dispatchKeyEvent", event.dump());
  event["type"] = "keyUp";
  call("Input.dispatchKeyEvent", event.dump());
  settle();
}

void Browser::type(const std::string& text) {
  for (const char letter : text) press({letter});
}

void Browser::paste(const std::string& selector, const std::string& text) {
  click(selector);
  value_of("document.activeElement.select()");
  call("Input.insertText", Json{{"text", text}}.dump());
  settle();
}

void Browser::click(const std::string& selector) {
  const Json box =
      Json::parse(value_of("JSON.stringify(one(" + js_string(selector) + ").getClientRects()[0])"));
  Json event{{"x", box["x"].get<double>() + 6}, {"y", box["y"].get<double>() + 6}};
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", event.dump());
  }
  settle();
}

// A menu's popup is outside the page.
void Browser::choose(const std::string& selector, const std::string& value) {
  const std::string menu = "one(" + js_string(selector) + ")";
  value_of(menu + ".value = " + js_string(value));
  if (value_of(menu + ".selectedIndex") == "-1") fail(selector + " does not offer " + value);
  value_of(menu + ".dispatchEvent(new Event('change'))");
  settle();
}

std::string Browser::text(const std::string& selector) {
  return value_of("texts(" + js_string(selector) + ").join('|')");
}

std::string Browser::clipboard() { return value_of("navigator.clipboard.readText()"); }

Browser& shared_browser() {
  need_program("chromium");
  static Browser browser;
  return browser;
}

}  // namespace shadermend::test
