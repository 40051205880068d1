schema: 1
roles:
  from_library: launch__from_library
metrics:
  launch__from_triton: {title: Written in Triton, doc: 1 if the kernel's lines are Python's and its name is not mangled.}
  launch__from_library: {title: From a library, doc: '1 for a kernel that cuBLAS, cuDNN or another closed library launched, or PyTorch, CuPy or flash attention unless it was built with its lines.'}
