# NVTX's headers, which are all that a program needs to name its ranges for Nsight.
channels: [conda-forge]
dependencies:
  - cuda-version=12.9
  - cuda-nvtx-dev
