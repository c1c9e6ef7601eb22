# conda env create -f environment.yml && conda activate mist-companion && mist book
name: mist-companion
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch=2.13.0 # with CUDA only where there is an NVIDIA driver
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[book,lesson]
