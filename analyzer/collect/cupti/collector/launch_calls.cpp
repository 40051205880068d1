#include "collect/cupti/collector/tracker.hpp"

namespace warpgauge {
namespace {

template <class P>
LaunchArguments plain_launch(const Call& call, void** extra, bool cooperative) {
  const P& p = call.as<P>();
  return {p.f,
          {p.gridDimX, p.gridDimY, p.gridDimZ, p.blockDimX, p.blockDimY, p.blockDimZ, p.sharedMemBytes,
           call.stream(p.hStream), nullptr, 0},
          p.kernelParams,
          extra,
          cooperative};
}

}  // namespace

std::optional<LaunchArguments> Tracker::launch_of(const Route& route, const Call& call) {
  if (route.role == Role::launch)
    return plain_launch<cuLaunchKernel_params>(call, call.as<cuLaunchKernel_params>().extra, false);
  if (route.role == Role::launch_cooperative)
    return plain_launch<cuLaunchCooperativeKernel_params>(call, nullptr, true);
  if (route.role == Role::launch_ex && call.as<cuLaunchKernelEx_params>().config != nullptr) {
    const auto& p = call.as<cuLaunchKernelEx_params>();
    LaunchArguments launch{p.f, *p.config, p.kernelParams, p.extra, false};
    launch.config.hStream = call.stream(p.config->hStream);
    return launch;
  }
  if (route.role < Role::launch_one_block) return std::nullopt;

  // The parameters of each of the old calls begin as those of the next.
  LaunchArguments launch{call.as<cuLaunch_params>().f, {1, 1, 1}};
  if (route.role >= Role::launch_grid) {
    launch.config.gridDimX = call.as<cuLaunchGrid_params>().grid_width;
    launch.config.gridDimY = call.as<cuLaunchGrid_params>().grid_height;
  }
  if (route.role == Role::launch_grid_async) launch.config.hStream = call.as<cuLaunchGridAsync_params>().hStream;
  launch.obstacle = {ProblemCode::cannot_replay,
                     concat("It was started by ", route.name, ", whose arguments are not followed."),
                     "Launch it with cuLaunchKernel."};
  const std::lock_guard lock(mutex_);
  const Dim3 block = block_shapes_.try_emplace(launch.handle, Dim3{1, 1, 1}).first->second;
  launch.config.blockDimX = block[0];
  launch.config.blockDimY = block[1];
  launch.config.blockDimZ = block[2];
  return launch;
}

void Tracker::begin_launch(ActiveCall& active, LaunchArguments& launch, const CUpti_CallbackData& data) {
  // A CUkernel runs in its stream's context, and needs no current one. Any other launch will fail by itself.
  CUcontext context = data.context;
  std::optional<CurrentContext> borrowed;
  if (launch.handle == nullptr) return;
  if (context == nullptr) {
    if (CU_TRY(cuStreamGetCtx, launch.config.hStream, &context) != CUDA_SUCCESS || context == nullptr) return;
    borrowed.emplace(context);
    launch.obstacle = {ProblemCode::cannot_replay, "Its thread had no current context.",
                       "Make its stream's context current before the launch."};
  }
  Session* const session = active.session.get();
  const KnownFunction known = function(session, context, launch.handle, data.symbolName, Use::launched);
  if (!known.matches || session == nullptr) return;
  if (process_.captures.takes_in(launch.config.hStream)) {
    // It only adds a node.
    active.captured = {launch.config.hStream,
                       {known.name, ranges_.around_this_thread().open,
                        session->trace.find_origin(known.name).value_or(Origin()), known.settings()}};
  } else {
    active.measurement = session->begin_launch(launch, context, known);
  }
}

}  // namespace warpgauge
