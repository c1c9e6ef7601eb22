# conda env create -f environment.yml && conda activate mist-companion && mist book
name: mist-companion
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[book,lesson]
