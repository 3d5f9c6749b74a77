// The entries of a vector that a rank's rows need from other ranks, and their journey there.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/mpi/host_rows.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi::detail {

/// Host memory that a device reads and writes at full speed, and without the host's waiting.
class pinned_memory {
 public:
  pinned_memory(std::size_t bytes, const context& ctx) {
    if (bytes == 0) return;
    owner_ = &ctx.state();
    queue_ = owner_->current_queue().raw();
    cl_int status = CL_SUCCESS;
    buffer_ = ocl::handle<cl_mem>(clCreateBuffer(ctx.state().native, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status),
                                  ctx.state().self);
    ocl::check(status, "allocating pinned memory");
    data_ = clEnqueueMapBuffer(queue_, buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr,
                               &status);
    ocl::check(status, "mapping pinned memory");
  }
  pinned_memory(const pinned_memory&) = delete;
  pinned_memory& operator=(const pinned_memory&) = delete;
  ~pinned_memory() {
    if (data_ == nullptr) return;
    owner_->finish_queues();  // a transfer may be pending on any of them, in any order
    clEnqueueUnmapMemObject(queue_, buffer_, data_, 0, nullptr, nullptr);
    clFinish(queue_);
  }

  char* data() const { return static_cast<char*>(data_); }

 private:
  ocl::detail::context_state* owner_ = nullptr;
  cl_command_queue queue_ = nullptr;
  ocl::handle<cl_mem> buffer_;
  void* data_ = nullptr;
};

/// Who sends which entries to whom.
struct halo_pattern {
  struct neighbour {
    int rank;
    std::size_t count;
  };

  /// All ranks must make one together.
  halo_pattern(const partition& owners, const std::vector<global_index>& ghosts, const context& ctx)
      : ranks(owners.ranks()), ghost_count(ghosts.size()) {
    for (const global_index ghost : ghosts) {
      const int owner = owners.owner(ghost);
      if (sources.empty() || sources.back().rank != owner) sources.push_back({owner, 0});
      ++sources.back().count;
    }
    std::vector<cl_uint> wanted;
    int rank = 0;
    for (const std::vector<std::size_t>& request : requests_for(ghosts, owners)) {
      if (!request.empty()) destinations.push_back({rank, request.size()});
      for (const std::size_t i : request) wanted.push_back(static_cast<cl_uint>(i));
      ++rank;
    }
    sent_entries = allocate_view(element_type::u32, shape::of_vector(wanted.size()), ctx);
    upload(sent_entries, wanted.data());
    is_needed = ranks.any(!ghosts.empty());
  }

  communicator ranks;
  std::size_t ghost_count;
  std::vector<neighbour> sources, destinations;
  view sent_entries;       ///< Local indices, by destination.
  bool is_needed = false;  ///< On any rank.
};

/// The buffers of a pattern's exchanges for one element type.
class halo {
 public:
  halo(const halo_pattern& pattern, element_type type, const context& ctx)
      : team_(pattern.ranks.team()),
        indices_(pattern.sent_entries),
        context_(ctx),
        packed_(allocate_view(type, indices_.extent, ctx)),
        ghosts_(allocate_view(type, shape::of_vector(pattern.ghost_count), ctx)),
        host_(byte_count(packed_) + byte_count(ghosts_), ctx) {
    char* next = host_.data();
    for (const auto& [rank, count] : pattern.destinations) outgoing_.push_back(part(rank, next, count));
    for (const auto& [rank, count] : pattern.sources) incoming_.push_back(part(rank, next, count));
  }

  const view& ghosts() const { return ghosts_; }

  /// The statement that must run before `exchange`.
  assignment packing(const view& x) const {
    return {leaf(packed_), branch(op::gather, x.type, indices_.extent, leaf(x), leaf(indices_))};
  }

  /// Fills the ghosts. The device runs `meanwhile` while the messages travel.
  void exchange(local_work& meanwhile) const {
    cl_command_queue queue = context_.state().current_queue().raw();
    backend::memory_read(packed_.memory, 0, byte_count(packed_), host_.data(), true);
    // Past this marker, the last exchange's ghosts have left the host's memory too.
    cl_event marker = nullptr;
    ocl::check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker), "marking a halo");
    const std::unique_ptr<std::remove_pointer_t<cl_event>, cl_int(CL_API_CALL*)(cl_event)> held(marker, clReleaseEvent);
    meanwhile.run();
    ocl::check(clFlush(queue), "starting the device");
    ocl::check(clWaitForEvents(1, &marker), "reading a halo");
    team_.exchange(incoming_, outgoing_);
    backend::memory_write(ghosts_.memory, 0, byte_count(ghosts_), host_.data() + byte_count(packed_), true);
  }

 private:
  message part(int rank, char*& next, std::size_t count) const {
    const std::size_t bytes = count * size_of(packed_.type);
    return {rank, std::exchange(next, next + bytes), bytes};
  }

  team& team_;
  view indices_;
  context context_;
  view packed_, ghosts_;
  pinned_memory host_;
  std::vector<message> incoming_, outgoing_;
};

}  // namespace danube::mpi::detail
DANUBE_COLD_END
