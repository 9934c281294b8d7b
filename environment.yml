# From the repository's root: conda env create -f environment.yml && conda activate clusterlib
name: clusterlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - nbval>=0.11
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - papermill>=2.6
  - pyarrow>=16
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - hypothesis
  - pytest
  - pip
  - pip:
      - ucimlrepo>=0.0.7
      - --editable .
