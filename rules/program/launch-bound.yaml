schema: 1
rule: launch-bound
title: The host cannot launch as fast as the GPU works
cause: gaps between launches
severity: warning
doc: A launch takes the host from 2 us in C++ to 20 us and more in a framework. Shorter kernels leave the GPU waiting.
caveat: A graph repeats the same launches with the same addresses. In a timeline, tracing lengthens each of these gaps by a few microseconds.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
  min_count: {value: 20, why: A graph of fewer launches saves little.}
  gap_in_graph: {value: 1500, why: Nanoseconds that remain between two kernels that are queued in time.}
when: program__launch_gap_count >= min_count and program__launch_gap_time - gap_in_graph * program__launch_gap_count > min_share * program.elapsed
at_stake: program__launch_gap_time - gap_in_graph * program__launch_gap_count
model: A graph leaves only the gaps of kernels that are queued in time.
message: >-
  The GPU was idle for {program__launch_gap_time}, in {program__launch_gap_count} short gaps between launches.
advice: >-
  Capture the launches in a CUDA graph, or give each kernel more work, as with a larger batch.
remedy: cuda-graph
code:
  pytorch: |
    model = torch.compile(model, mode="reduce-overhead")  # or, with fixed input tensors:
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()): step()  # then graph.replay()
  jax: |
    step = jax.jit(step)  # and jax.lax.scan in place of a Python loop
  cuda: |
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);  // launch one step, then:
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, stream);  // for each step
examples:
  - {given: {program__launch_gap_count: 1000, program__launch_gap_time: 6000000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__launch_gap_count: 1000, program__launch_gap_time: 1200000, program.elapsed: 10000000}, expect: clear}
