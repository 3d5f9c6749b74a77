// All communication among the ranks of one communicator, and the recovery from a failure of any of them.
//
// The ranks take the same steps in the same order, each an all-reduce or an exchange of messages. One that fails sends
// the others an alarm with the number of steps that it has completed. A rank that waits in a later step would wait for
// ever, so it stops; earlier steps still complete. All ranks then meet, finish or withdraw what is under way, and throw
// the same exception, after which the team is as good as new.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "danube/mpi/errors.hpp"
#include "danube/mpi/totals.hpp"

namespace danube::mpi {

/// What a rank has sent so far.
struct traffic {
  std::uint64_t all_reduces = 0, exchanges = 0, messages = 0, message_bytes = 0, all_gathers = 0;
};

namespace detail {

/// Bytes to send to a rank, or room for those that come from it.
struct message {
  int rank;
  void* data;
  std::size_t bytes;
};

class team {
 public:
  /// The one team of these ranks in this order. It lasts until MPI is finalised.
  DANUBE_COLD static team& of(MPI_Comm ranks) {
    if (!is_running()) fail<std::logic_error>("MPI is not running: create an mpi::environment or call MPI_Init first");
    int is_inter = 1;
    if (ranks != MPI_COMM_NULL) check(MPI_Comm_test_inter(ranks, &is_inter));
    if (is_inter != 0) fail<std::invalid_argument>("danube needs an intracommunicator that this rank belongs to");
    for (team* known = newest; known != nullptr; known = known->older_) {
      int likeness = MPI_UNEQUAL;
      check(MPI_Comm_compare(ranks, known->data_, &likeness));
      if (likeness == MPI_CONGRUENT) return *known;
    }
    return *(newest = new team(ranks));
  }

  team(const team&) = delete;
  team& operator=(const team&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  const traffic& sent() const { return traffic_; }

  /// Calls `work`. If that throws, the other ranks throw too when they next wait for this one.
  template <class Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (const shared_error&) {
      if (this != last_to_raise) recover(state::failed, std::current_exception());
      throw;
    } catch (...) {
      recover(state::failed, std::current_exception());
    }
  }

  /// Leaves the same bits on all ranks.
  void all_reduce(total* totals, std::size_t count) {
    if (size_ == 1) return;
    require_running();
    ++traffic_.all_reduces;
    reduced_.assign(totals, totals + count);
    start_reduction();
    complete_step();
    if (std::any_of(reduced_.begin(), reduced_.end(), [](const total& t) { return t.code == total::mismatched; }))
      fail<std::logic_error>("the ranks do not run the same statements");
    std::copy(reduced_.begin(), reduced_.end(), totals);
  }

  /// Returns once all ranks have come this far.
  void meet() {
    total nothing;
    all_reduce(&nothing, 1);
  }

  /// Calls `collective(communicator)`, a blocking function of MPI, once it is certain that all ranks will.
  template <class Collective>
  void when_all_are_here(const Collective& collective) {
    require_running();
    meet();
    check(collective(data_));
  }

  /// Every rank gets the parts of all, one after the other.
  void all_gather(const void* own, void* all, const std::vector<std::size_t>& bytes) {
    std::vector<int> counts, starts;
    std::size_t end = 0;
    for (const std::size_t part : bytes) {
      starts.push_back(static_cast<int>(end));
      counts.push_back(static_cast<int>(part));
      end += part;
    }
    if (end > INT_MAX) fail<std::length_error>("$0 bytes are too many to give to every rank", {end});
    ++traffic_.all_gathers;
    when_all_are_here([&](MPI_Comm ranks) {
      return MPI_Allgatherv(own, counts[index(rank_)], MPI_BYTE, all, counts.data(), starts.data(), MPI_BYTE, ranks);
    });
  }

  /// A step that all ranks take, even those without messages.
  void exchange(const std::vector<message>& incoming, const std::vector<message>& outgoing) {
    require_running();
    ++traffic_.exchanges;
    guarded([&] {
      for (const message& in : incoming) post(in, true);
      for (const message& out : outgoing) post(out, false);
      complete_step();
    });
  }

 private:
  enum state : std::uint64_t { alarmed, failed, leaving };
  static constexpr std::uint64_t no_alarm = UINT64_MAX;
  static constexpr int tag = 0;

  static inline team *newest = nullptr, *last_to_raise = nullptr;

  static std::size_t index(int rank) { return static_cast<std::size_t>(rank); }

  DANUBE_COLD explicit team(MPI_Comm ranks) : older_(newest) {
    for (MPI_Comm* own : {&data_, &control_}) {
      check(MPI_Comm_dup(ranks, own));
      check(MPI_Comm_set_errhandler(*own, MPI_ERRORS_RETURN));
    }
    check(MPI_Comm_rank(ranks, &rank_));
    check(MPI_Comm_size(ranks, &size_));
    check(MPI_Type_contiguous(sizeof(total), MPI_BYTE, &total_type_));
    check(MPI_Type_commit(&total_type_));
    check(MPI_Op_create(merge_totals, 0, &merge_));
    sent_.resize(index(size_));
    received_.resize(index(size_));
    // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
    int key = 0;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr));
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, this));
  }

  // A rank that ends early raises an alarm too, and stays until all have ended.
  DANUBE_COLD static int on_finalize(MPI_Comm /*self*/, int /*key*/, void* held, void* /*extra*/) try {
    team& ending = *static_cast<team*>(held);
    while (!ending.has_ended_) ending.recover(leaving, nullptr);
    MPI_Op_free(&ending.merge_);
    MPI_Type_free(&ending.total_type_);
    MPI_Comm_free(&ending.data_);
    return MPI_Comm_free(&ending.control_);
  } catch (...) {
    return MPI_ERR_OTHER;
  }

  void require_running() const {
    if (has_ended_) fail<std::logic_error>("a distributed object was used after MPI_Finalize");
  }

  void start_reduction() {
    check(MPI_Iallreduce(MPI_IN_PLACE, reduced_.data(), static_cast<int>(reduced_.size()), total_type_, merge_, data_,
                         &add_request(-1)));
    ++reductions_;
  }

  MPI_Request& add_request(int source) {
    sources_.push_back(source);
    return requests_.emplace_back(MPI_REQUEST_NULL);
  }

  // In pieces, since MPI counts in int.
  void post(const message& whole, bool is_incoming) {
    constexpr std::size_t longest = std::size_t{1} << 30U;
    for (std::size_t done = 0; done < whole.bytes; done += longest) {
      char* const piece = static_cast<char*>(whole.data) + done;
      const auto bytes = static_cast<int>(std::min(longest, whole.bytes - done));
      check(is_incoming ? MPI_Irecv(piece, bytes, MPI_BYTE, whole.rank, tag, data_, &add_request(whole.rank))
                        : MPI_Isend(piece, bytes, MPI_BYTE, whole.rank, tag, data_, &add_request(-1)));
      ++(is_incoming ? received_ : sent_)[index(whole.rank)];
    }
    if (is_incoming || whole.bytes == 0) return;
    ++traffic_.messages;
    traffic_.message_bytes += whole.bytes;
  }

  void complete_step() {
    for (int is_done = 0;;) {
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &is_done, MPI_STATUSES_IGNORE));
      if (is_done != 0) break;
      int has_alarm = 0;
      check(MPI_Iprobe(MPI_ANY_SOURCE, tag, control_, &has_alarm, MPI_STATUS_IGNORE));
      if (has_alarm != 0) receive_alarm();
      if (earliest_alarm_ <= steps_) recover(alarmed, nullptr);
    }
    requests_.clear();
    sources_.clear();
    ++steps_;
  }

  void receive_alarm() {
    std::uint64_t steps = 0;
    check(MPI_Recv(&steps, 1, MPI_UINT64_T, MPI_ANY_SOURCE, tag, control_, MPI_STATUS_IGNORE));
    earliest_alarm_ = std::min(earliest_alarm_, steps);
    ++alarms_;
  }

  // Throws unless this rank is leaving.
  DANUBE_COLD void recover(state own, const std::exception_ptr& error) {
    if (has_ended_) std::rethrow_exception(error);
    std::vector<MPI_Request> alarms(index(size_), MPI_REQUEST_NULL);
    for (int other = 0; other < size_ && own != alarmed; ++other) {
      if (other != rank_) check(MPI_Isend(&steps_, 1, MPI_UINT64_T, other, tag, control_, &alarms[index(other)]));
    }
    struct standing {
      std::uint64_t now, reductions, last_count;
    } const mine{own, reductions_, reduced_.size()};
    std::vector<standing> all(index(size_));
    check(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, control_));

    int counts[3] = {}, culprit = -1;
    for (int other = size_ - 1; other >= 0; --other) {
      const standing& theirs = all[index(other)];
      if (theirs.now == failed || (theirs.now == leaving && counts[failed] == 0)) culprit = other;
      ++counts[theirs.now];
      // An all-reduce cannot be withdrawn, so those who are behind join it.
      if (theirs.reductions > reductions_) {
        reduced_.assign(theirs.last_count, {});
        start_reduction();
      }
    }
    clear_messages();
    while (alarms_ < size_ - counts[alarmed] - (own != alarmed ? 1 : 0)) receive_alarm();
    check(MPI_Waitall(size_, alarms.data(), MPI_STATUSES_IGNORE));
    check(MPI_Barrier(control_));
    steps_ = 0;
    alarms_ = 0;
    earliest_alarm_ = no_alarm;

    has_ended_ = counts[leaving] == size_;
    error_report report{error_report::family::other, "it has ended while others still communicate"};
    if (own == failed) report = error_report::of(error);
    broadcast(report, culprit);
    if (own == leaving) return;
    last_to_raise = this;
    report.raise(culprit, counts[failed] < size_, culprit == rank_ ? error : nullptr);
  }

  // Withdraws the receives that nothing has matched, and discards the messages that nobody awaits.
  DANUBE_COLD void clear_messages() {
    for (std::size_t k = 0; k < requests_.size(); ++k) {
      if (sources_[k] < 0 || requests_[k] == MPI_REQUEST_NULL) continue;
      MPI_Status status;
      int is_cancelled = 0;
      check(MPI_Cancel(&requests_[k]));
      if (MPI_Wait(&requests_[k], &status) == MPI_SUCCESS) check(MPI_Test_cancelled(&status, &is_cancelled));
      if (is_cancelled != 0) --received_[index(sources_[k])];
    }
    std::vector<std::uint64_t> due(index(size_));
    check(MPI_Alltoall(sent_.data(), 1, MPI_UINT64_T, due.data(), 1, MPI_UINT64_T, control_));
    for (int other = 0; other < size_; ++other) {
      for (; received_[index(other)] < due[index(other)]; ++received_[index(other)]) {
        MPI_Status status;
        int bytes = 0;
        check(MPI_Probe(other, tag, data_, &status));
        check(MPI_Get_count(&status, MPI_BYTE, &bytes));
        std::vector<char> discarded(index(bytes));
        check(MPI_Recv(discarded.data(), bytes, MPI_BYTE, other, tag, data_, MPI_STATUS_IGNORE));
      }
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    sources_.clear();
  }

  DANUBE_COLD void broadcast(error_report& report, int root) const {
    std::uint64_t head[] = {static_cast<std::uint64_t>(report.kind), report.line, report.message.size(),
                            report.path.size()};
    check(MPI_Bcast(head, 4, MPI_UINT64_T, root, control_));
    std::string words = report.message + report.path;
    words.resize(head[2] + head[3]);
    check(MPI_Bcast(words.data(), static_cast<int>(words.size()), MPI_CHAR, root, control_));
    report = {static_cast<error_report::family>(head[0]), words.substr(0, head[2]), words.substr(head[2]), head[1]};
  }

  team* older_;
  MPI_Comm data_ = MPI_COMM_NULL, control_ = MPI_COMM_NULL;
  MPI_Datatype total_type_ = MPI_DATATYPE_NULL;
  MPI_Op merge_ = MPI_OP_NULL;
  int rank_ = 0, size_ = 1, alarms_ = 0;
  bool has_ended_ = false;
  std::uint64_t steps_ = 0, reductions_ = 0, earliest_alarm_ = no_alarm;
  std::vector<std::uint64_t> sent_, received_;  // messages, by rank
  std::vector<MPI_Request> requests_;
  std::vector<int> sources_;  // for each request, the sender if it is a receive, or else -1
  std::vector<total> reduced_;
  traffic traffic_;
};

}  // namespace detail
}  // namespace danube::mpi
