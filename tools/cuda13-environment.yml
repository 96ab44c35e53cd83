# The newest toolkit that kernels/ must build with. Only `./dev kernels` uses it.
channels: [conda-forge]
dependencies:
  - cuda-version=13.0
  - cuda-nvcc-tools
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - libcufft-dev
  - libcublas-dev
