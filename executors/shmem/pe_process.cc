#include "executors/shmem/pe_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <utility>

#include "executors/host/comm_library.h"
#include "executors/host/module.h"
#include "executors/wrong_data.h"

namespace xbench {
namespace {

std::vector<std::string> EnvironmentWith(
    const std::map<std::string, std::string>& variables) {
  std::vector<std::string> lines;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string line = *entry;
    if (!variables.contains(line.substr(0, line.find('='))))
      lines.push_back(line);
  }
  for (const auto& [name, value] : variables)
    lines.push_back(fmt::format("{}={}", name, value));
  return lines;
}

// The user has asked the library to talk.
bool WantsLog() {
  return std::getenv("NVSHMEM_DEBUG") != nullptr ||
         std::getenv("NVSHMEM_INFO") != nullptr ||
         std::getenv("NVSHMEM_VERSION") != nullptr;
}

}  // namespace

PeProcess::PeProcess(std::string title,
                     const std::map<std::string, std::string>& variables)
    : title_(std::move(title)), log_(memfd_create("pe", MFD_CLOEXEC)) {
  std::string program = ModuleFolder() + "/" + kShmemProgram;
  if (access(program.c_str(), F_OK) != 0) {
    throw Error(fmt::format(
        "module not built ({} is missing); install NVSHMEM, set NVSHMEM_HOME "
        "and build again",
        program));
  }
  std::array<int, 2> ends{};
  if (log_.get() < 0 ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(
        fmt::format("cannot start {}: {}", program, std::strerror(errno)));
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);

  std::vector<std::string> lines = EnvironmentWith(variables);
  std::vector<char*> environment;
  environment.reserve(lines.size() + 1);
  for (std::string& line : lines) environment.push_back(line.data());
  environment.push_back(nullptr);
  std::string protocol = kPeProtocol;
  std::array<char*, 3> arguments = {program.data(), protocol.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!WantsLog())
    posix_spawn_file_actions_adddup2(&actions, log_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, other_end.get(), kPeDescriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  const int error = posix_spawn(&id_, program.c_str(), &actions, nullptr,
                                arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Error(
        fmt::format("cannot start {}: {}", program, std::strerror(error)));
  }
}

PeProcess::~PeProcess() {
  // Its GPU is free again once it has gone.
  constexpr double kSecondsToEnd = 3;
  if (!status_ && kill(id_, SIGKILL) == 0) WaitForEnd(kSecondsToEnd);
}

void PeProcess::Look() {
  while (!status_) {
    int status = 0;
    const pid_t found = waitpid(id_, &status, WNOHANG | WUNTRACED | WCONTINUED);
    if (found == 0) return;
    // It fails if SIGCHLD is ignored, once the child is gone.
    if (found < 0 || WIFEXITED(status) || WIFSIGNALED(status)) status_ = status;
    stopped_ = WIFSTOPPED(status);
  }
}

void PeProcess::WaitForEnd(double seconds) {
  const Clock::time_point deadline = DeadlineAfter(seconds);
  for (Look(); !status_ && Clock::now() < deadline; Look()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::string PeProcess::LastWords() const {
  constexpr off_t kMostBytes = 4096;
  constexpr size_t kMostLines = 5;
  std::string bytes(kMostBytes, '\0');
  const off_t start =
      std::max<off_t>(0, lseek(log_.get(), 0, SEEK_END) - kMostBytes);
  bytes.resize(std::max<ssize_t>(
      0, pread(log_.get(), bytes.data(), bytes.size(), start)));
  std::vector<std::string> lines;
  std::istringstream text(bytes);
  for (std::string line; std::getline(text, line);) {
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c > '~'; }, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    // The library begins a line with the folder that it was built in.
    const size_t source = line.find("/src/");
    if (line.starts_with('/') && source < line.find(' '))
      line.erase(0, line.rfind('/', line.find(' ')) + 1);
    if (!line.empty()) lines.push_back(line);
  }
  if (lines.size() > kMostLines)
    lines.erase(lines.begin(), lines.end() - kMostLines);
  return lines.empty() ? ""
                       : fmt::format("; it said: {}", fmt::join(lines, " | "));
}

void PeProcess::Send(const PeRequest& request) noexcept {
  send(socket_.get(), &request, sizeof request, MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::optional<PeAnswer> PeProcess::TakeAnswer() {
  PeAnswer answer;
  const ssize_t bytes =
      recv(socket_.get(), &answer, sizeof answer, MSG_DONTWAIT);
  if (bytes < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  if (bytes != sizeof answer) {
    WaitForEnd(1);
    const int status = status_.value_or(0);
    throw Error(fmt::format(
        "{} {}{}", title_,
        WIFSIGNALED(status)
            ? fmt::format("died ({})", strsignal(WTERMSIG(status)))
            : fmt::format("exited with status {}", WEXITSTATUS(status)),
        LastWords()));
  }
  answer.text.back() = '\0';
  const char* text = answer.text.data();
  switch (answer.outcome) {
    case PeAnswer::Outcome::kDone:
      break;
    case PeAnswer::Outcome::kWrongData:
      throw WrongData(text);
    case PeAnswer::Outcome::kWaitedInVain:
      throw WaitedInVain(fmt::format("{} {}", title_, text));
    case PeAnswer::Outcome::kFailed:
      throw Error(fmt::format("{} failed: {}{}", title_, text, LastWords()));
  }
  return answer;
}

std::vector<PeAnswer> PeProcess::Collect(
    const std::vector<PeProcess*>& processes, Clock::time_point deadline) {
  constexpr int kPollMilliseconds = 50;
  std::vector<PeAnswer> answers(processes.size());
  std::vector<pollfd> due;
  due.reserve(processes.size());
  for (const PeProcess* each : processes)
    due.push_back({.fd = each->socket_.get(), .events = POLLIN});
  const auto is_due = [](const pollfd& each) { return each.fd >= 0; };
  // One that has only waited says less than one that is stopped.
  std::optional<WaitedInVain> waited;
  for (bool late = false;
       !late && !waited && std::ranges::any_of(due, is_due);) {
    // This process may have been stopped for the whole time, so look once more.
    late = Clock::now() > deadline;
    poll(due.data(), due.size(), kPollMilliseconds);
    for (size_t i = 0; i < due.size(); ++i) {
      if (!is_due(due[i])) continue;
      try {
        const std::optional<PeAnswer> answer = processes[i]->TakeAnswer();
        if (!answer) continue;
        answers[i] = *answer;
      } catch (const WaitedInVain& error) {
        waited = error;
      }
      due[i].fd = -1;
    }
  }
  for (size_t i = 0; i < due.size(); ++i) {
    PeProcess& each = *processes[i];
    if (!is_due(due[i])) continue;
    each.Look();
    if (each.stopped_) {
      throw Error(each.title_ + " has stalled: a signal has stopped it");
    }
    if (waited) continue;
    waited.emplace(fmt::format(
        "{} did not answer in time; if it is merely slow, raise --deadline{}",
        each.title_, each.LastWords()));
  }
  if (waited) throw WaitedInVain(*waited);
  return answers;
}

PeAnswer PeProcess::Ask(const PeRequest& request, Clock::time_point deadline) {
  Send(request);
  return Collect({this}, deadline)[0];
}

}  // namespace xbench
