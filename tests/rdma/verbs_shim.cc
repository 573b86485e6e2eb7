#include "tests/rdma/verbs_shim.h"

#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#undef ibv_query_port

namespace xbench {

ShimState& Shim() {
  static ShimState state;
  return state;
}

namespace {

// Whether XBENCH_SHIM is `fault` followed by `subject`. Allocates nothing.
bool Asked(std::string_view fault, std::string_view subject) {
  const char* value = std::getenv("XBENCH_SHIM");
  const std::string_view text = value != nullptr ? value : "";
  return text.starts_with(fault) && text.substr(fault.size()) == subject;
}

bool Fails(const char* call) {
  if (!Asked("fail:", call) &&
      (Shim().failing_call != call || --Shim().countdown != 0)) {
    return false;
  }
  errno = EIO;
  return true;
}

template <typename Function>
Function* Next(const char* call) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, call));
}

template <typename Made, typename... Arguments>
Made* Make(const char* call, std::atomic<int>& open, Arguments... arguments) {
  if (Fails(call)) return nullptr;
  Made* made = Next<Made*(Arguments...)>(call)(arguments...);
  if (made != nullptr) ++open;
  return made;
}

// One that is told to fail still releases, so that the counts hold.
template <typename Handle>
int Release(const char* call, std::atomic<int>& open, Handle* handle) {
  const int status = Next<int(Handle*)>(call)(handle);
  if (status == 0) --open;
  return Fails(call) ? EIO : status;
}

template <typename... Arguments>
int Forward(const char* call, Arguments... arguments) {
  return Fails(call) ? EIO : Next<int(Arguments...)>(call)(arguments...);
}

// Some calls are inline, and go through the context to the provider.
ibv_context_ops provider;
decltype(verbs_context::query_port) provider_query_port;

int PostSend(ibv_qp* pair, ibv_send_wr* first, ibv_send_wr** refused) {
  if (Fails("ibv_post_send")) return EIO;
  for (const ibv_send_wr* each = first; each != nullptr; each = each->next) {
    const uint32_t bytes = each->sg_list->length;
    ++Shim().requests;
    Shim().bytes += bytes;
    if ((each->send_flags & IBV_SEND_SIGNALED) != 0) ++Shim().signalled;
    if (bytes > Shim().largest_request) Shim().largest_request = bytes;
  }
  return provider.post_send(pair, first, refused);
}

int PollCq(ibv_cq* queue, int most, ibv_wc* done) {
  if (Fails("ibv_poll_cq")) return -1;
  Shim().poll_batch = most;
  const int count = provider.poll_cq(queue, most, done);
  for (int i = 0; i < count; ++i) {
    if (Fails("completion")) done[i].status = IBV_WC_REM_ACCESS_ERR;
  }
  return count;
}

int QueryPort(ibv_context* context, uint8_t number, ibv_port_attr* port,
              size_t size) {
  return Fails("ibv_query_port")
             ? EIO
             : provider_query_port(context, number, port, size);
}

ibv_context* OpenDevice(ibv_device* device) {
  if (Asked("crash:", device->name)) {
    std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would catch it, and exit.
    std::raise(SIGSEGV);
  }
  if (Asked("exit:", device->name)) _exit(7);
  while (Asked("hang:", device->name)) pause();
  auto* context =
      Make<ibv_context>("ibv_open_device", Shim().open_devices, device);
  if (context == nullptr) return nullptr;
  provider = context->ops;
  context->ops.post_send = PostSend;
  context->ops.poll_cq = PollCq;
  if (verbs_context* extended = verbs_get_ctx(context)) {
    provider_query_port = extended->query_port;
    extended->query_port = QueryPort;
  }
  return context;
}

}  // namespace

// They take their C linkage from here, whatever the namespace.
extern "C" {

ibv_device** ibv_get_device_list(int* count) {
  return Make<ibv_device*>(__func__, Shim().open_devices, count);
}
void ibv_free_device_list(ibv_device** list) {
  --Shim().open_devices;
  Next<void(ibv_device**)>(__func__)(list);
}
ibv_context* ibv_open_device(ibv_device* device) { return OpenDevice(device); }
int ibv_close_device(ibv_context* context) {
  return Release(__func__, Shim().open_devices, context);
}
ibv_pd* ibv_alloc_pd(ibv_context* context) {
  return Make<ibv_pd>(__func__, Shim().open_devices, context);
}
int ibv_dealloc_pd(ibv_pd* domain) {
  return Release(__func__, Shim().open_devices, domain);
}
int ibv_query_device(ibv_context* context, ibv_device_attr* limits) {
  return Forward(__func__, context, limits);
}
int ibv_query_port(ibv_context* context, uint8_t number,
                   _compat_ibv_port_attr* port) {
  return Forward(__func__, context, number, port);
}
// NOLINTNEXTLINE(bugprone-reserved-identifier): the library's name.
int _ibv_query_gid_ex(ibv_context* context, uint32_t port, uint32_t index,
                      ibv_gid_entry* entry, uint32_t flags, size_t size) {
  return Forward(__func__, context, port, index, entry, flags, size);
}
ibv_mr* ibv_reg_mr_iova2(ibv_pd* domain, void* start, size_t bytes,
                         uint64_t address, unsigned access) {
  if ((access & IBV_ACCESS_RELAXED_ORDERING) != 0) ++Shim().relaxed_regions;
  return Make<ibv_mr>(__func__, Shim().open_objects, domain, start, bytes,
                      address, access);
}
ibv_mr* ibv_reg_dmabuf_mr(ibv_pd* domain, uint64_t offset, size_t bytes,
                          uint64_t address, int descriptor, int access) {
  return Make<ibv_mr>(__func__, Shim().open_objects, domain, offset, bytes,
                      address, descriptor, access);
}
int ibv_dereg_mr(ibv_mr* region) {
  return Release(__func__, Shim().open_objects, region);
}
ibv_cq* ibv_create_cq(ibv_context* context, int entries, void* user,
                      ibv_comp_channel* channel, int vector) {
  return Make<ibv_cq>(__func__, Shim().open_objects, context, entries, user,
                      channel, vector);
}
int ibv_destroy_cq(ibv_cq* queue) {
  return Release(__func__, Shim().open_objects, queue);
}
ibv_qp* ibv_create_qp(ibv_pd* domain, ibv_qp_init_attr* shape) {
  ++Shim().queue_pairs;
  return Make<ibv_qp>(__func__, Shim().open_objects, domain, shape);
}
int ibv_modify_qp(ibv_qp* pair, ibv_qp_attr* wanted, int mask) {
  return Forward(__func__, pair, wanted, mask);
}
int ibv_destroy_qp(ibv_qp* pair) {
  return Release(__func__, Shim().open_objects, pair);
}

}  // extern "C"
}  // namespace xbench
